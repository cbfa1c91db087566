/* What a finished search tells: to a person, to a server, and in a report. */
#ifndef COMMON_FIT_SUMMARY_H
#define COMMON_FIT_SUMMARY_H

#include "common/fit/search.h"
#include "common/report/report.h"
#include "common/result/result.h"

void summary_print(const Search *search, FILE *file);
void summary_warn(const Search *search);

bool summary_add_tags(const Search *search, Result *result, Status *status);
void summary_report(const Search *search, Report *report);

#endif
