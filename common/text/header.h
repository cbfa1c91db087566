/* A table's header row: which field holds which column, and in what unit. For table.c alone. */
#ifndef COMMON_TEXT_HEADER_H
#define COMMON_TEXT_HEADER_H

#include "common/text/table.h"

typedef struct {
    Lines lines; /* at the header */
    Span row;    /* its text, without a comment's mark */
    char separator;
    size_t width, words;   /* its fields, and those that are neither empty nor numbered, as col1 is */
    size_t found, missing; /* columns that it names, and required ones that it does not */
    size_t position[TABLE_MAX_COLUMNS];
    Span name[TABLE_MAX_COLUMNS], unit[TABLE_MAX_COLUMNS];
    Span repeated; /* a column's name that stands twice, if one does */
} Header;

/* Any line's worth as a header, under the separator that makes the most of it. */
Header header_read(const Lines *lines, Span row, const TableFormat *format);

/* If the line is a row of units, as some catalogues have under their header, notes them and returns true. */
bool header_take_units(Header *header, const Lines *lines, const TableFormat *format);

/* Fails if a required column is missing, a name stands twice, or a unit is not the format's. */
bool header_check(const Header *header, const TableFormat *format, Status *status);

/* The first of the column's names. */
Span header_column_name(const TableColumn *column);

#endif
