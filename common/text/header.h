/* A line as a table's header: which field holds which column, and in what unit. */
#ifndef COMMON_TEXT_HEADER_H
#define COMMON_TEXT_HEADER_H

#include "common/text/columns.h"
#include "common/text/label.h"
#include "common/text/lines.h"

enum { TABLE_MAX_COLUMNS = 64 };
#define TABLE_ABSENT SIZE_MAX

typedef struct {
    Lines lines; /* at the header; its number is 0 if there is none */
    Span row;    /* its text, without a comment's mark */
    char separator;
    bool comment, bare_units;
    Lines units_line; /* a row of units that goes with it; its number is 0 if there is none */
    Span units;

    /* What tells a header from a title. */
    size_t width;
    size_t found, missing; /* the columns that it names, and the required ones that it does not */
    size_t customary;      /* labels that are ours, or some other catalogue's */
    size_t coded;          /* labels with a digit or an underscore */
    size_t single_words;   /* labels with a letter and no blank */
    bool prose;            /* it has a word such as "of" */
    bool has_values;       /* it has a number or an = */
    bool numbered;         /* it only counts the columns, perhaps after an index: 0,1,2 or "",V1,V2 */
    size_t index_fields;
    size_t first[TABLE_MAX_COLUMNS]; /* the first field that names each column, or TABLE_ABSENT */
} Header;

/* Where a column is, and how to read it. */
typedef struct {
    size_t position;    /* its field, from 0, or TABLE_ABSENT */
    Span name;          /* the one of its names that the header or the user gave it; empty without one */
    Span label;         /* as the header has it */
    bool chosen;        /* by the user */
    bool declared;      /* it has a unit */
    double times, over; /* these convert its numbers; both are 0 if there is no need */
} Place;

/* Any line's worth as a header, under the separator that makes the most of it. */
Header header_read(const Lines *lines, Span row, bool bare_units, TableColumns columns, const char *choices);

Labels header_labels(const Header *header);

/* The first field with one of these names, or TABLE_ABSENT. */
size_t header_find(const Header *header, const char *names);

typedef enum {
    PLACE_BY_NAME,
    PLACE_IN_ORDER, /* the header numbers the columns, or there is none */
    PLACE_AGREED,   /* it names them in their usual order, but not field by field */
} Placing;

/* Fails if a required column is missing, two fields could be the same column, or a unit cannot be converted. */
bool header_place(const Header *header, Placing placing, TableColumns columns, const char *choices, Place *places,
                  Status *status);

#endif
