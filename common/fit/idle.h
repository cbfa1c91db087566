/* Finds, from the scores of a finished search, the parameters that it varied in vain. */
#ifndef COMMON_FIT_IDLE_H
#define COMMON_FIT_IDLE_H

#include "common/fit/search.h"

/* Whether the fit or the scan moved that parameter alone, and no such move changed a bit of the score. */
bool idle_in_search(const Search *search, size_t parameter);

#endif
