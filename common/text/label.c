#include "common/text/label.h"

#include <string.h>

#include "common/base/array.h"
#include "common/text/columns.h"
#include "common/text/number.h"
#include "common/text/unit.h"

enum { WIDEST_HEADER = 4096, LONGEST_HEADER = 1 << 16, LONGEST_LABEL = 100 };

Labels labels_of(Span row, char separator, bool bare_units)
{
    row.end = row.start + size_min(span_length(row), LONGEST_HEADER);
    Labels labels = {.fields = fields_of(row, separator), .bare_units = bare_units};
    labels.fields.plain = separator == FIELDS_BLANKS ? 0 : WIDEST_HEADER;
    return labels;
}

static int bracket_step(char c)
{
    return (c == '[' || c == '(') - (c == ']' || c == ')');
}

static int brackets_open(Span text)
{
    int depth = 0;
    for (const char *c = text.start; c < text.end; c++)
        depth += bracket_step(*c);
    return depth;
}

/* A separator within brackets does not end the field. */
static bool next_field(Fields *fields, Span *field)
{
    if (!fields_next(fields, field))
        return false;
    Fields ahead = *fields;
    Span joined = *field, more;
    while (brackets_open(joined) > 0) {
        if (span_length(joined) > LONGEST_LABEL || !fields_next(&ahead, &more))
            return true;
        joined.end = more.end;
    }
    *fields = ahead;
    *field = joined;
    return true;
}

/* The last pair of brackets, so that "PM (Dec) [mas/yr]" keeps its name. */
static bool split_at_brackets(Label *label)
{
    const char *close = NULL;
    int depth = 0;
    for (const char *c = label->text.end; c > label->text.start;) {
        const int step = bracket_step(*--c);
        close = step < 0 && depth == 0 ? c : close;
        depth += step;
        if (step > 0 && depth >= 0) {
            label->name = span_trim((Span){label->text.start, c});
            label->unit = span_trim((Span){c + 1, close ? close : label->text.end});
            return true;
        }
    }
    return false;
}

/* Without brackets, one letter is too little for a unit: r_m is a magnitude, and not a distance in metres. */
static bool is_bare_unit(Span text)
{
    const Unit unit = span_length(text) > 1 ? unit_parse(text) : (Unit){0};
    return unit_is_known(unit) && unit.kind != UNIT_NUMBER;
}

static void split(Label *label)
{
    const Span text = label->name = label->text;
    if (span_length(text) > LONGEST_LABEL || split_at_brackets(label))
        return;
    for (const char *c = text.start; c < text.end; c++) {
        Span unit = {c + 1, text.end};
        if (!strchr("_/. ", *c) || c == text.start)
            continue;
        if (!span_take(&unit, "in "))
            span_take(&unit, "in_");
        if (is_bare_unit(unit)) {
            label->name.end = c;
            label->unit = unit;
            return;
        }
    }
}

/* Between blanks, a label's unit may be the field or fields after it. */
static void take_detached_unit(Labels *labels, Label *label)
{
    Fields ahead = labels->fields;
    Span word, unit;
    if (!next_field(&ahead, &word) || span_empty(word))
        return;
    if (bracket_step(*word.start) > 0) {
        Label bracketed = {.text = word};
        split_at_brackets(&bracketed);
        if (span_empty(label->unit) || unit_parse(bracketed.unit).kind != UNIT_NONE)
            label->unit = bracketed.unit;
        label->text.end = word.end;
        labels->fields = ahead;
        return;
    }
    const bool introduced = span_is(word, "in") || span_is(word, "/");
    Span rest = introduced ? ahead.rest : labels->fields.rest;
    if ((introduced || labels->bare_units) && unit_next(&rest, &unit) && is_bare_unit(unit)) {
        labels->prose |= span_is(word, "in");
        label->unit = unit;
        label->text.end = unit.end;
        rest.start += !span_empty(rest);
        labels->fields.rest = rest;
    }
}

static Span without_digits(Span name)
{
    while (!span_empty(name) && char_is_digit(name.end[-1]))
        name.end--;
    return name;
}

/* Some headers count their columns as they name them: "1:l 2:b" or "l(1) b(2)". */
static void drop_ordinal(Label *label)
{
    Span before, after;
    int64_t number;
    const int64_t own = (int64_t)label->position + 1;
    if (span_cut(label->name, ':', &before, &after) && number_parse_whole(before, own - 1, own, &number))
        label->name = after;
    if (!span_empty(label->name) && number_parse_whole(label->unit, own - 1, own, &number))
        label->unit = (Span){0};
}

bool labels_next(Labels *labels, Label *label)
{
    *label = (Label){.position = labels->count};
    if (labels->count == WIDEST_HEADER || !next_field(&labels->fields, &label->text))
        return false;
    labels->count++;
    split(label);
    if (labels->fields.separator == FIELDS_BLANKS) {
        labels->prose |= name_among(label->text, "and|are|by|for|from|in|of|the|with");
        if (!span_empty(label->name))
            take_detached_unit(labels, label);
    }
    drop_ordinal(label);
    return true;
}

bool label_is_customary(const Label *label)
{
    static const char words[] = "ra|raj|de|dej|dec|decj|decl|radeg|dedeg|alpha|delta|lon|lat|long|elon|elat|mu|nu|eta|"
                                "phi|theta|lambda|beta|mag|magnitude|umag|gmag|rmag|imag|zmag|vmag|psfmag|modulus|dm|"
                                "distmod|plx|parallax|pm|pmra|pmdec|rv|vr|vlos|feh|id|objid|err|error|sigma|px|py|pz";
    if (is_bare_unit(label->unit))
        return true;
    for (const char *c = label->name.start; c < label->name.end; c++) {
        Span part = {c, c};
        while (c < label->name.end && (char_is_letter(*c) || char_is_digit(*c)))
            part.end = ++c;
        part = without_digits(part);
        if (name_among(part, words) || (span_length(part) == 1 && span_length(label->name) <= 2))
            return true;
    }
    return false;
}

bool label_is_numbered(const Label *label, size_t *number)
{
    const Span stem = without_digits(label->name);
    int64_t value;
    if (!number_parse_whole((Span){stem.end, label->name.end}, 0, WIDEST_HEADER, &value))
        return false;
    *number = (size_t)value;
    return span_empty(stem) || span_is(stem, "_") || name_among(stem, "c|col|column|f|field|unnamed|v|var|x");
}

bool label_is_index(const Label *label)
{
    return span_empty(label->text) || name_among(label->text, "index|Unnamed: 0|row.names|X");
}

bool label_is_type(const Label *label)
{
    Span name = without_digits(label->name);
    while (!span_empty(name) && char_is_digit(*name.start))
        name.start++;
    return name_among(name, "double|dbl|float|real|numeric|number|int|uint|integer|long|short|bigint|char|chr|"
                            "character|str|string|text|object|bool|boolean|logical|lgl|date|c|d|f|i|n|s");
}
