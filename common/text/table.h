/* Tables of numbers: plain columns, CSV, TSV or ECSV, with or without a title and a header row.
 *
 *     if (!table_open(&table, text, &format, context, status))
 *         return false;
 *     while (table_next(&table))
 *         if (!table_values(&table, values, status))
 *             return false;
 */
#ifndef COMMON_TEXT_TABLE_H
#define COMMON_TEXT_TABLE_H

#include "common/text/header.h"

typedef struct {
    TableColumns columns;
    const char *choices;     /* the text of --columns, or NULL */
    const char *stock_label; /* may be NULL. A comment that starts so is the stock client's, whose wording has varied */
    bool rows_only;          /* the caller knows that a first row of 0 1 2 is not a header */
    /* May be NULL. Sees each line above the first row, comments aside, and sets `*taken` for one that is the format's
     * own, such as a count or a key. The rest are a header row or titles. */
    bool (*preamble)(void *context, const Lines *lines, bool *taken, Status *status);
} TableFormat;

typedef struct {
    Lines lines; /* at the current row, for lines_fail */
    const TableFormat *format;
    char separator;
    Header header;
    bool named; /* the header places the columns, and each row has its width; otherwise their order does */
    Place places[TABLE_MAX_COLUMNS];
    size_t wanted;           /* table_values reads this many of the columns: all, unless lowered */
    bool zero_if_not_finite; /* if the caller sets it, table_values reads NaN and infinities as 0 */
    size_t width;            /* the fields of the row that table_values last read */
    bool had_logical;        /* it has read a True or a False */

    bool converts; /* some column is in another unit than the format's */

    /* The reader's own. */
    size_t index_fields; /* those at the start of each row that label it, and are passed over */
    size_t reach;        /* a row with this many fields has every column */
    char decimal_mark;
    bool waiting; /* `lines` is at the first row, which table_next has yet to return */
} Table;

/* Reads up to the first row; a table without rows is not an error here. Nothing needs releasing. */
bool table_open(Table *table, const Text *text, const TableFormat *format, void *context, Status *status);

/* Moves to the next row; false at the end. */
bool table_next(Table *table);

/* How many rows table_next has yet to return; it stops counting at `most` + 1. */
size_t table_count_rows(const Table *table, size_t most);

/* The current row's finite numbers, in the format's order. They are in its units, and those
 * of absent columns are left as they were. Without a header row, further fields are ignored: `width` tells of them. */
bool table_values(Table *table, double *values, Status *status);

/* The current row's fields as they stand, for a format whose records need not be one to a line. */
Fields table_fields(const Table *table);

/* Whether the field is True or False, as Python, R and spreadsheets spell them. */
bool table_logical(Span field, double *value);

/* Whether it is nothing, or one of the words that programs write for a missing value. */
bool table_is_empty_cell(Span field);

/* Whether the line is a tag such as <bodies>, a rule of dashes under a header, or Markdown's fence. */
bool table_is_decoration(Span line);

static inline bool table_has(const Table *table, size_t column)
{
    return table->places[column].position != TABLE_ABSENT;
}

#endif
