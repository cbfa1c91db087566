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
    const char *text; /* any bytes; without it and `list`, the value is `number` */
    double number;
    const double *list;
    size_t length; /* of the list */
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

/* For a table with columns of text too. `types` has ECSV's name for each column's type, or NULL where the column says.
 * A row starts with the first `count` columns' numbers. Each further cell follows a blank, and the caller ends the
 * line. */
void ecsv_write_typed_header(FILE *file, const EcsvTable *table, const char *const *types);
void ecsv_write_numbers(FILE *file, const EcsvTable *table, const double *values, size_t count);
void ecsv_write_text(FILE *file, Span text);

bool ecsv_is(const Text *text);

typedef struct EcsvHeader EcsvHeader;

/* NULL on failure, which ecsv_close accepts. A text that is not ECSV has an empty header. */
EcsvHeader *ecsv_open(const Text *text, Status *status);
void ecsv_close(EcsvHeader *header);

typedef struct {
    bool found;
    Span text;   /* on one line, and good until the next search. A list is spelt "[[1; 2]; [3; 4]]" */
    Lines where; /* for lines_fail only */
} EcsvValue;

/* A top-level key of the table's metadata. If none is spelt just so, one in another letter case counts. */
bool ecsv_find_entry(EcsvHeader *header, const char *key, EcsvValue *value, Status *status);

/* The "unit" or the "datatype" of the column of that name. */
bool ecsv_find_in_column(EcsvHeader *header, Span name, const char *key, EcsvValue *value, Status *status);

#endif
