#include "common/text/unit.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "common/base/array.h"
#include "common/text/columns.h"
#include "common/text/number.h"

enum { LONGEST_UNIT = 48, MOST_WORDS = 5 };

/* The IAU's parsec (2015), solar mass parameter (2015, with G of CODATA 2018) and Julian year. */
#define METRES_IN_PARSEC 3.0856775814913673e16
#define KILOGRAMS_IN_SUN 1.988409870698051e30
#define SECONDS_IN_GYR 3.15576e16

static const struct {
    const char *names;
    Unit unit;
} simple_units[] = {
    {"percent", {UNIT_NUMBER, 0.01}},
    {"deg|degs|degree|degrees|\xc2\xb0|\xb0", {UNIT_ANGLE, 1}},
    {"rad|radian|radians", {UNIT_ANGLE, 57.29577951308232}},
    {"hourangle", {UNIT_ANGLE, 15}},
    {"arcmin", {UNIT_ANGLE, 1 / 60.0}},
    {"arcsec", {UNIT_ANGLE, 1 / 3.6e3}},
    {"mas", {UNIT_ANGLE, 1 / 3.6e6}},
    {"uas", {UNIT_ANGLE, 1 / 3.6e9}},
    {"pc|parsec|parsecs", {UNIT_LENGTH, 1}},
    {"kpc|kiloparsec|kiloparsecs", {UNIT_LENGTH, 1e3}},
    {"Mpc|megaparsec|megaparsecs", {UNIT_LENGTH, 1e6}},
    {"lyr|ly|light year|light years", {UNIT_LENGTH, 9460730472580800.0 / METRES_IN_PARSEC}},
    {"AU", {UNIT_LENGTH, 149597870700 / METRES_IN_PARSEC}},
    {"km", {UNIT_LENGTH, 1e3 / METRES_IN_PARSEC}},
    {"m", {UNIT_LENGTH, 1 / METRES_IN_PARSEC}},
    {"cm", {UNIT_LENGTH, 1e-2 / METRES_IN_PARSEC}},
    {"s|sec", {UNIT_TIME, 1 / SECONDS_IN_GYR}},
    {"yr|year", {UNIT_TIME, 1e-9}},
    {"Myr", {UNIT_TIME, 1e-3}},
    {"Gyr", {UNIT_TIME, 1}},
    {"solMass|Msun|Msol|Msolar|solar mass|solar masses|Modot|M\xe2\x98\x89|M\xe2\x8a\x99", {UNIT_MASS, 1}},
    {"kg", {UNIT_MASS, 1 / KILOGRAMS_IN_SUN}},
    {"mag|mags|magnitude|magnitudes|ABmag|mag AB", {UNIT_MAGNITUDE, 1}},
};

/* What stands in a unit's place and leaves the numbers as they are. */
static const char remarks[] = "none|unitless|dimensionless|ignored|J2000|galactic|heliocentric|galactocentric|"
                              "sim|sim units|simulation units|SMU";

static Unit simple_unit(Span text)
{
    for (size_t i = 0; i < COUNT_OF(simple_units); i++)
        if (name_among(text, simple_units[i].names))
            return simple_units[i].unit;
    return (Unit){UNIT_UNKNOWN, 0};
}

/* The time in "km/s", "km s-1", "km_per_s" or "kmps". */
static Unit divisor_of(Span text)
{
    if (span_is(text, "/a")) /* the annum of FITS, which is too short a name to stand alone */
        text = span_of("yr");
    while (!span_empty(text) && !char_is_letter(*text.start) && !char_is_digit(*text.start))
        text.start++;
    if (!span_take(&text, "per"))
        span_take(&text, "p");
    const char *one = span_find(text, '1');
    if (one && name_equals((Span){one, text.end}, span_of("1")))
        text.end = one;
    return simple_unit(text);
}

static Unit unscaled_unit(Span text)
{
    const Unit whole = simple_unit(text);
    for (const char *cut = text.start; whole.kind == UNIT_UNKNOWN && cut < text.end; cut++) {
        const Unit above = simple_unit((Span){text.start, cut});
        if (above.kind != UNIT_LENGTH && above.kind != UNIT_ANGLE)
            continue;
        const Unit below = divisor_of((Span){cut, text.end});
        if (below.kind == UNIT_TIME)
            return (Unit){above.kind == UNIT_LENGTH ? UNIT_SPEED : UNIT_PROPER_MOTION, above.size / below.size};
    }
    return whole;
}

/* "1e10", or a power of ten as "10^10", "10**10", "10^{10}" or CDS's "10+10". 0 if it is none of these. */
static double scale_of(Span text)
{
    double scale;
    if (number_parse(text, &scale))
        return span_find(text, ',') ? 0 : scale;
    if (!span_take(&text, "10") || span_empty(text) || !strchr("^*+-", *text.start))
        return 0;
    if (!span_take(&text, "^"))
        span_take(&text, "**");
    if (span_take(&text, "{") || span_take(&text, "("))
        text.end -= !span_empty(text);
    char numeral[LONGEST_UNIT + sizeof "1e"];
    snprintf(numeral, sizeof numeral, "1e%.*s", (int)span_length(text), text.start);
    return number_parse(span_of(numeral), &scale) ? scale : 0;
}

static Unit scaled_unit(Span text)
{
    for (const char *cut = text.end; cut > text.start; cut--) {
        const double scale = scale_of((Span){text.start, cut});
        if (!(scale > 0 && scale < 1e100))
            continue;
        const Span rest = span_trim((Span){cut, text.end});
        if (span_empty(rest))
            return (Unit){UNIT_NUMBER, scale};
        const Unit unit = unscaled_unit(rest);
        return (Unit){*rest.start == '/' ? UNIT_UNKNOWN : unit.kind, scale * unit.size};
    }
    return (Unit){UNIT_UNKNOWN, 0};
}

Unit unit_parse(Span text)
{
    text = span_trim(text);
    if (span_length(text) >= 2 && strchr("[(", *text.start) && strchr("])", text.end[-1]))
        text = span_trim((Span){text.start + 1, text.end - 1});
    if (span_length(text) > LONGEST_UNIT)
        return (Unit){UNIT_UNKNOWN, 0};
    if (span_is(text, "%"))
        text = span_of("percent");
    if (span_empty(text) || span_is(text, "-") || span_is(text, "--") || span_is(text, "---") ||
        name_among(text, remarks))
        return (Unit){UNIT_NONE, 1};
    return char_is_digit(*text.start) ? scaled_unit(text) : unscaled_unit(text);
}

bool unit_equals(Unit a, Unit b)
{
    return a.kind == b.kind && fabs(a.size - b.size) <= 1e-5 * b.size;
}

static Span next_word(Span list, const char *gaps)
{
    while (!span_empty(list) && strchr(gaps, *list.start))
        list.start++;
    Span word = {list.start, list.start};
    while (word.end < list.end && !strchr(" \t,;|", *word.end))
        word.end++;
    return word;
}

bool unit_next(Span *list, Span *text)
{
    Span word = *text = next_word(*list, " \t,;|");
    const bool may_grow = !name_equals(word, span_of(""));
    for (int i = 1; may_grow && i < MOST_WORDS && !span_empty(word = next_word((Span){word.end, list->end}, " ")); i++)
        if (!name_equals(word, span_of("")) && unit_is_known(unit_parse((Span){text->start, word.end})))
            text->end = word.end;
    list->start = text->end;
    return !span_empty(*text);
}
