/* Whether a line above a table's rows names their columns. */
#ifndef COMMON_TEXT_HEADING_H
#define COMMON_TEXT_HEADING_H

#include "common/text/table.h"

/* From the weakest claim to the strongest. */
typedef enum {
    HEADING_TITLE,
    HEADING_NUMBERS, /* it numbers the columns */
    HEADING_AGREES,  /* it names them in their usual order, though it does not have a label for each field */
    HEADING_FAULTY,  /* it names columns, but lacks one or does not suit the rows */
    HEADING_NAMES,
} HeadingKind;

typedef struct {
    Header header;
    HeadingKind kind;
    char separator;   /* of the rows under it */
    size_t row_width; /* the fields of the first of them */
    bool indexed;     /* each starts with a field that the header has no label for */
} Heading;

/* `table` is at its first row, and `text` is a line above it, or that line's comment. */
Heading heading_judge(const Table *table, const Lines *lines, Span text);

/* Whether each column that the header names is where it would be without a header. */
bool heading_is_usual(const Header *header, TableColumns columns);

size_t heading_count_fields(Span line, char separator);

/* How many rows there are, if their first fields count them from 0 or 1; otherwise 0. */
size_t heading_counted_rows(const Table *table, char separator);

#endif
