/* The tables in a FITS file, read by CFITSIO. That library is loaded only when it is needed, since it brings
 * thirty others with it. */
#ifndef COMMON_TEXT_FITS_H
#define COMMON_TEXT_FITS_H

#include "common/text/text.h"

typedef struct FitsTable FitsTable;

/* By its first bytes, gzipped or not. A pipe is not looked into. */
bool fits_is(const char *path);

/* At its first table. NULL on failure, which fits_table_close accepts. */
FitsTable *fits_table_open(const char *path, Status *status);
bool fits_table_next(FitsTable *table, const char *path, Status *status);
void fits_table_close(FitsTable *table);

/* Its columns' names and units as the header of a text table with one row, so that they are chosen as any table's are.
 */
const Text *fits_table_heading(const FitsTable *table);
size_t fits_table_rows(const FitsTable *table);

/* A column of single numbers, counted from 0. Empty cells are NaN. */
bool fits_table_read(FitsTable *table, size_t column, double *values, Status *status);

#endif
