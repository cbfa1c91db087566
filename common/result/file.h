/* Result files; docs/operators/validation.md describes them. */
#ifndef COMMON_RESULT_FILE_H
#define COMMON_RESULT_FILE_H

#include "common/result/result.h"
#include "common/text/text.h"

bool result_write(const Result *result, const char *path, Status *status);

/* Reads a result file, or any text that holds printed tags, such as the stock client's stderr.
 * `out` is to be freed even after a failure. */
bool result_parse(Result *out, const Text *text, Status *status);
bool result_load(Result *out, const char *path, Status *status);

#endif
