/* Which of a catalogue's columns holds what. */
#ifndef NBODY_FORMAT_CATALOGUE_TABLE_H
#define NBODY_FORMAT_CATALOGUE_TABLE_H

#include "common/text/table.h"

/* The error of a measure is at MEASURES + its own place. */
enum { RA, DEC, DISTANCE, PM_RA, PM_DEC, RV, MEASURES, WEIGHT = 2 * MEASURES, STAR_FIELDS };
enum { IGNORE = STAR_FIELDS, MASS, OUTPUT_FIELDS }; /* of our own body outputs */

/* Start one as {0}, and perhaps set `is_output`. It points into itself. */
typedef struct {
    Table table;
    TableFormat format;
    bool is_output;
    char choices[4096];
} CatalogueTable;

/* Whether some line names ra and dec, as `choices` has them, or `choices` gives their numbers. */
bool catalogue_table_has_places(const Text *text, const char *choices);

bool catalogue_table_open(CatalogueTable *out, const Text *text, const char *choices, Status *status);

/* Notes the columns and the units that are taken. */
void catalogue_table_describe(const Table *table, const char *file);

#endif
