/* The star file's other columns, which the table of members carries over. */
#ifndef SEPARATION_RUN_CARRIED_H
#define SEPARATION_RUN_CARRIED_H

#include "common/text/ecsv.h"
#include "separation/model/catalogue.h"

typedef struct Carried Carried;

/* Of the text that the stars were parsed from; it has none unless that has a header. NULL on failure. */
Carried *carried_open(const Text *text, const char *choices, Status *status);
void carried_close(Carried *carried);

/* That table's header, with the carried columns after its own. One whose name is taken gets "_input" after it. */
bool carried_write_header(Carried *carried, const EcsvTable *table, FILE *file, Status *status);

/* The cells that follow a row's own. The stars come in order, though some of the file's may have been dropped. */
void carried_write_cells(Carried *carried, const Catalogue *stars, size_t star, FILE *file);

#endif
