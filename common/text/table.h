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

#include "common/text/fields.h"
#include "common/text/lines.h"

enum { TABLE_MAX_COLUMNS = 24 };
#define TABLE_ABSENT SIZE_MAX

typedef struct {
    /* Its name, then others, best first: "l|glon|gal_l". Letter case and punctuation do not count. */
    const char *names;
    const char *unit; /* as astropy spells it, or NULL. A header that declares another unit is an error */
    bool optional;    /* a header row need not name it */
} TableColumn;

typedef struct {
    const TableColumn *columns; /* in the order of a file without a header row */
    size_t column_count;
    bool free_names; /* its columns have no customary names: a header of other ones leaves them in this order */
    /* May be NULL. Sees each line above the first row, comments aside, and sets `*taken` for one that is the format's
     * own, such as a count or a key. The rest are a header row or titles. */
    bool (*preamble)(void *context, const Lines *lines, bool *taken, Status *status);
} TableFormat;

typedef struct {
    Lines lines; /* at the current row, for lines_fail */
    const TableFormat *format;
    char separator;
    bool named;                         /* a header row places the columns; otherwise their order does */
    bool header_is_comment;             /* the names below come from a comment */
    size_t header_width;                /* the fields of the header row */
    size_t position[TABLE_MAX_COLUMNS]; /* each column's field, from 0, or TABLE_ABSENT */
    Span name[TABLE_MAX_COLUMNS];       /* what the header calls it; empty without one */
    size_t wanted;                      /* table_values reads this many of the columns: all, unless lowered */
    bool zero_if_not_finite;            /* if the caller sets it, table_values reads NaN and infinities as 0 */
    size_t width;                       /* the fields of the row that table_values last read */

    /* The reader's own. */
    char decimal_mark;
    bool waiting; /* `lines` is at the first row, which table_next has yet to return */
} Table;

/* Reads up to the first row; a table without rows is not an error here. Nothing needs releasing. */
bool table_open(Table *table, const Text *text, const TableFormat *format, void *context, Status *status);

/* Moves to the next row; false at the end. */
bool table_next(Table *table);

/* How many rows table_next has yet to return; it stops counting at `most` + 1. */
size_t table_count_rows(const Table *table, size_t most);

/* The current row's finite numbers, in the format's order. Those of absent columns are left as they were. Without a
 * header row, further fields are ignored: `width` tells of them. */
bool table_values(Table *table, double *values, Status *status);

/* The current row's fields as they stand, for a format whose records need not be one to a line. */
Fields table_fields(const Table *table);

static inline bool table_has(const Table *table, size_t column)
{
    return table->position[column] != TABLE_ABSENT;
}

#endif
