/* Star files: an optional count, then l, b and r for each star, as a table or as one run of numbers. */
#ifndef SEPARATION_INPUT_STARS_H
#define SEPARATION_INPUT_STARS_H

#include "common/base/pulse.h"
#include "common/text/table.h"
#include "separation/model/catalogue.h"

extern const TableColumns stars_columns;

/* `choices` is the text of --columns, or NULL. */
bool stars_parse(Catalogue *out, const Text *text, const char *choices, Pulse pulse, Status *status);

/* Opens the table of a text that has been parsed, for its other columns. `format` must outlive the table. */
bool stars_reopen(Table *table, TableFormat *format, const Text *text, const char *choices, Status *status);

#endif
