/* The part of a summary that tells what a fit found, and how far that can be trusted. */
#ifndef COMMON_FIT_VERDICT_H
#define COMMON_FIT_VERDICT_H

#include "common/fit/search.h"
#include "common/report/report.h"
#include "common/result/result.h"
#include "common/text/ecsv.h"

void verdict_print(const Search *search, FILE *file);
void verdict_warn(const Search *search);
bool verdict_add_tags(const Search *search, Result *result, Status *status); /* of a fit that has errors */
void verdict_report(const Search *search, Report *report);

/* A posterior's samples, as ECSV. Write errors are left in the stream. */
void verdict_write_samples(const Search *search, Provenance provenance, FILE *file);

#endif
