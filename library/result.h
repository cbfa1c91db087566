/* Filling in a result. */
#ifndef LIBRARY_RESULT_H
#define LIBRARY_RESULT_H

#include "common/result/result.h"
#include "common/text/ecsv.h"
#include "library/halostream.h"

/* NULL on failure. */
hs_result *answer_new(Status *status);

/* `table` must be a literal. Each column's values are left as zeros, to be filled in. */
bool answer_add_table(hs_result *result, const char *table, const EcsvColumn *columns, size_t width, size_t rows,
                      Status *status);

/* Sets a row of the table that was added last. */
void answer_set_row(hs_result *result, size_t row, const double *values);

bool answer_add_array(hs_result *result, const char *table, EcsvColumn column, const double *values, size_t count,
                      Status *status);
bool answer_add_tags(hs_result *result, const Result *tags, Status *status);

/* It takes over a string from malloc. */
void answer_set_text(hs_result *result, char *text);

/* Hands the result to the caller if all went well, and otherwise frees it. Returns `ok`. */
bool answer_deliver(hs_result *result, bool ok, hs_result **to);

#endif
