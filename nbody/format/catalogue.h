/* Catalogues of stars, as text tables or FITS. */
#ifndef NBODY_FORMAT_CATALOGUE_H
#define NBODY_FORMAT_CATALOGUE_H

#include "common/text/columns.h"
#include "common/text/ecsv.h"
#include "nbody/score/star.h"

extern const TableColumns catalogue_columns;

/* `choices` is the text of --columns, or NULL. It notes which columns it took, and which units it had to assume. */
bool catalogue_parse(Stars *out, const Text *text, const char *choices, Status *status);
bool catalogue_load(Stars *out, const char *path, const char *choices, Status *status);

/* Whether it has a header with a right ascension and a declination. */
bool catalogue_is(const Text *text);

/* As ECSV, or else as CSV with units in its header. Write errors are left in the stream. */
void catalogue_write(FILE *file, const Stars *stars, bool ecsv, Provenance provenance);

#endif
