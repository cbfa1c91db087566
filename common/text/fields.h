/* The fields of one line. */
#ifndef COMMON_TEXT_FIELDS_H
#define COMMON_TEXT_FIELDS_H

#include "common/text/span.h"

/* A run of blanks and tabs is one separator. Between two of any other kind there is an empty field. */
#define FIELDS_BLANKS ' '
#define FIELDS_SEPARATORS " ,;|\t"

typedef struct {
    Span rest;
    char separator;
    size_t plain; /* in this many more fields a # is text; after them it starts a comment */
    bool done;
} Fields;

Fields fields_of(Span line, char separator);

/* The next field, trimmed and without its quotes. */
bool fields_next(Fields *fields, Span *field);

/* Whether a last, empty field follows those that fields_next gives. */
bool fields_end_empty(Span line, char separator);

typedef struct {
    char separator;
    size_t count, numbers; /* the fields that are not empty, and how many of them are numbers */
    size_t leading;        /* the numbers before any other field */
} FieldCounts;

/* The line as split by whichever separator yields the most numbers. */
FieldCounts fields_count(Span line);

#endif
