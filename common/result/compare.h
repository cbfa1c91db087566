/* Whether two results agree, and if not, how and from where they differ. */
#ifndef COMMON_RESULT_COMPARE_H
#define COMMON_RESULT_COMPARE_H

#include "common/result/result.h"

/* With a negative tolerance all that both hold must be equal; otherwise each score may differ by that much, and
 * nothing else decides. A mismatch is a failure whose message lists the differences. */
bool result_compare(const Result *a, const char *a_name, const Result *b, const char *b_name, double tolerance,
                    Status *status);

#endif
