#include "common/text/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/base/system.h"

enum { EXACT_DIGITS = 19 };                           /* as many as always fit in 64 bits */
static const int64_t exponent_cap = INT64_C(1) << 40; /* beyond what the digits of any text could offset */

/* The digits round the decimal mark, and the exponent after them. */
typedef struct {
    Span whole, fraction;
    int64_t exponent;
    bool hexadecimal;
} Numeral;

/* True for a minus. */
static bool take_sign(Span *span)
{
    /* The minus sign, the en dash and the hyphens of UTF-8, and the en dash of Windows-1252. */
    static const char *const minuses[] = {"-", "\xe2\x88\x92", "\xe2\x80\x93", "\xe2\x80\x90", "\xe2\x80\x91", "\x96"};
    if (span_empty(*span) || char_is_digit(*span->start) || span_take(span, "+"))
        return false;
    for (size_t i = 0; i < COUNT_OF(minuses); i++)
        if (span_take(span, minuses[i]))
            return true;
    return false;
}

static Span take_digits(Span *span, bool hexadecimal)
{
    const char *c = span->start;
    while (c < span->end && (char_is_digit(*c) || (hexadecimal && char_lower(*c) >= 'a' && char_lower(*c) <= 'f')))
        c++;
    const Span digits = {span->start, c};
    span->start = c;
    return digits;
}

static bool scan_numeral(Span span, Numeral *numeral)
{
    *numeral = (Numeral){.hexadecimal = span_length(span) > 2 && span.start[0] == '0' && span_take(&span, "0x")};
    numeral->whole = take_digits(&span, numeral->hexadecimal);
    numeral->fraction = (Span){span.start, span.start};
    /* A comma at either end of the digits is a separator that someone missed. */
    const bool comma =
        span_length(span) > 1 && *span.start == ',' && !span_empty(numeral->whole) && char_is_digit(span.start[1]);
    if (comma || (!span_empty(span) && *span.start == '.')) {
        span.start++;
        numeral->fraction = take_digits(&span, numeral->hexadecimal);
    }
    if (span_empty(numeral->whole) && span_empty(numeral->fraction))
        return false;
    if (span_empty(span))
        return true;

    if (!(numeral->hexadecimal ? span_take(&span, "p") : span_take(&span, "e") || span_take(&span, "d")))
        return false;
    const bool negative = take_sign(&span);
    const Span digits = take_digits(&span, false);
    for (const char *c = digits.start; c < digits.end && numeral->exponent < exponent_cap; c++)
        numeral->exponent = 10 * numeral->exponent + (*c - '0');
    if (negative)
        numeral->exponent = -numeral->exponent;
    return !span_empty(digits) && span_empty(span);
}

static uint64_t append_digits(uint64_t number, Span digits)
{
    for (const char *c = digits.start; c < digits.end; c++)
        number = 10 * number + (uint64_t)(*c - '0');
    return number;
}

/* digits / 10^places, for the 17 or so digits of a full-precision file. The quotient has at least 63 bits, the last
 * of which notes any remainder, so rounding it rounds the exact value. */
static bool divide_exactly(uint64_t digits, int places, double *value)
{
#ifdef __SIZEOF_INT128__
    uint64_t divisor = 1;
    for (int i = 0; i < places; i++)
        divisor *= 5;
    const int up = __builtin_clzll(digits), down = __builtin_clzll(divisor);
    divisor <<= down;
    const __uint128_t dividend = (__uint128_t)(digits << up) << 63;
    const uint64_t quotient = (uint64_t)(dividend / divisor);
    *value = ldexp((double)(quotient | ((__uint128_t)quotient * divisor != dividend)), down - up - 63 - places);
    return true;
#else
    (void)digits, (void)places, (void)value;
    return false;
#endif
}

/* Where the digits and the power of ten are both exact doubles, one operation rounds correctly (Clinger 1990). */
static bool convert_short(const Numeral *numeral, double *value)
{
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (numeral->hexadecimal || span_length(numeral->whole) + span_length(numeral->fraction) > EXACT_DIGITS)
        return false;
    const uint64_t digits = append_digits(append_digits(0, numeral->whole), numeral->fraction);
    const int64_t exponent = numeral->exponent - (int64_t)span_length(numeral->fraction);
    if (llabs(exponent) >= (int64_t)COUNT_OF(powers))
        return false;
    if (digits > UINT64_C(1) << 53)
        return exponent <= 0 && divide_exactly(digits, (int)-exponent, value);
    *value = exponent < 0 ? (double)digits / powers[-exponent] : (double)digits * powers[exponent];
    return true;
}

/* The C library gets the numeral in C's own notation. False only for lack of memory. */
static bool convert_long(const Numeral *numeral, double *value)
{
    enum { ROOM = 32 }; /* for 0x, the exponent and the NUL */
    const size_t length = (size_t)(numeral->fraction.end - numeral->whole.start);
    char *text = malloc(length + ROOM);
    if (!text)
        return false;
    char *digits = strcpy(text, numeral->hexadecimal ? "0x" : "00") + 2;
    memcpy(digits, numeral->whole.start, length);
    digits[span_length(numeral->whole)] = '.';
    digits[length] = '\0';
    if (numeral->exponent != 0)
        snprintf(digits + length, ROOM - 2, "%c%" PRId64, numeral->hexadecimal ? 'p' : 'e', numeral->exponent);
    const bool ok = system_strtod(text, value);
    free(text);
    return ok;
}

bool number_parse(Span span, double *value)
{
    const bool negative = take_sign(&span);
    Numeral numeral;
    double size;
    if (scan_numeral(span, &numeral)) {
        if (!convert_short(&numeral, &size) && !convert_long(&numeral, &size))
            return false;
    } else if (span_is(span, "inf") || span_is(span, "infinity")) {
        size = INFINITY;
    } else if (span_is(span, "nan")) {
        *value = NAN;
        return true;
    } else {
        return false;
    }
    *value = negative ? -size : size;
    return true;
}

bool number_parse_whole(Span span, int64_t least, int64_t most, int64_t *value)
{
    double number;
    if (!number_parse(span, &number) || number != trunc(number) || fabs(number) > 0x1p53)
        return false;
    Span before, after;
    if (span_cut(span, ',', &before, &after) && span_length(after) == 3)
        return false;
    if ((int64_t)number < least || (int64_t)number > most)
        return false;
    *value = (int64_t)number;
    return true;
}

NumberText number_format(double value)
{
    NumberText number = {"nan"};
    for (int digits = 15; digits <= 17 && !isnan(value); digits++) {
        snprintf(number.text, sizeof number.text, "%.*g", digits, value);
        double back;
        if (digits < 17 && number_parse(span_of(number.text), &back) && back == value)
            break;
    }
    return number;
}
