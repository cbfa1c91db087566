/* Every warning of a run, kept for its report as well as printed. */
#ifndef COMMON_REPORT_WARNINGS_H
#define COMMON_REPORT_WARNINGS_H

#include "common/report/report.h"

typedef struct Warnings Warnings;

/* Takes over the log of this thread and of those that it starts, until warnings_end. NULL on failure. */
Warnings *warnings_begin(Status *status);
void warnings_end(Warnings *warnings);

/* Puts those so far at the head of the report's lead. */
void warnings_report(Warnings *warnings, Report *report);

#endif
