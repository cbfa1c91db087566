/* Astropy's Enhanced CSV 1.0: columns with types and units, under a YAML header that says where they came from. */
#ifndef COMMON_TEXT_ECSV_H
#define COMMON_TEXT_ECSV_H

#include <stdio.h>

#include "common/text/lines.h"

typedef struct {
    const char *name;
    const char *unit;        /* as astropy spells it ("kpc / Gyr"), or NULL */
    const char *description; /* or NULL */
    bool whole;              /* int64, not float64 */
} EcsvColumn;

typedef struct {
    const char *key;
    const char *text; /* any bytes; if NULL, the value is `number` */
    double number;
} EcsvEntry;

/* What a run knows of itself: program, command line, seed, input digest. The writer adds `creator`, with our version.
 */
typedef struct {
    const EcsvEntry *entries;
    size_t count;
} Provenance;

typedef struct {
    const EcsvColumn *columns;
    size_t column_count;
    const EcsvEntry *entries; /* the table's own metadata, if any */
    size_t entry_count;
    Provenance provenance;
} EcsvTable;

/* Whether an output's name asks for this format. */
bool ecsv_wanted(const char *path);

/* Write errors are left in the stream, for whoever closes it. A row has one value for each column. */
void ecsv_write_header(FILE *file, const EcsvTable *table);
void ecsv_write_row(FILE *file, const EcsvTable *table, const double *values);

bool ecsv_is(const Text *text);

/* Looks in the header of an ECSV text for a scalar of the table's metadata, and leaves `*where` at its line. */
bool ecsv_find_entry(const Text *text, const char *key, Span *value, Lines *where);

/* Likewise for the unit of the column of that name. */
bool ecsv_find_unit(const Text *text, Span column, Span *unit, Lines *where);

#endif
