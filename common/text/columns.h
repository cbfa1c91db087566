/* The columns that a kind of table has, and the user's choice of them: --columns NAME=COLUMN,... */
#ifndef COMMON_TEXT_COLUMNS_H
#define COMMON_TEXT_COLUMNS_H

#include "common/base/status.h"
#include "common/text/span.h"

typedef struct {
    const char *names; /* its name, then others: "l|glon|gal_l" */
    const char *unit;  /* as astropy spells it: "" for a pure number, NULL for a code or a flag */
    bool optional;     /* a header need not name it */
    bool logical;      /* it may hold True and False, for 1 and 0 */
    bool may_be_empty; /* an empty cell, nan or NA reads as NaN */
} TableColumn;

typedef struct {
    const TableColumn *items; /* in the order of a file without a header */
    size_t count;
} TableColumns;

/* In names, letter case and punctuation do not count. */
bool name_equals(Span a, Span b);
bool name_among(Span name, const char *names);

/* The first of the column's names. */
Span column_name(const TableColumn *column);

typedef struct {
    Span name;  /* one of a column's names */
    Span field; /* a label in the header, or a number from 1; empty to do without an optional column */
} ColumnChoice;

/* `choices` is the flag's text, and may be NULL here and below. Fails unless each choice names another column of one
 * of these kinds of table. A reader passes over the choices that are not for it. */
bool columns_check_choices(const char *choices, const TableColumns *kinds, size_t kind_count, Status *status);

bool column_chosen(const char *choices, const TableColumn *column, ColumnChoice *choice);
bool columns_any_chosen(const char *choices, TableColumns columns);

#endif
