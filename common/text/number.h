/* Numbers as people and programs write them, correctly rounded, whatever the locale. */
#ifndef COMMON_TEXT_NUMBER_H
#define COMMON_TEXT_NUMBER_H

#include <stdint.h>

#include "common/text/span.h"

/* True if the whole span is one number in a notation of C, or with Fortran's D for E, a decimal comma or a
 * typographic minus. "nan", "inf" and overflow give true and a value that is not finite. */
bool number_parse(Span span, double *value);

/* True if the span is a whole number from `least` to `most`: 1e6 and 12.0 are, but "1,000" is not. */
bool number_parse_whole(Span span, int64_t least, int64_t most, int64_t *value);

/* The fewest digits, from 15 to 17, that read back as the same bits; or nan, inf or -inf. */
typedef struct {
    char text[32];
} NumberText;
NumberText number_format(double value);

#endif
