/* Progress on stdout: a bar on a terminal, and an occasional plain line in a log. */
#ifndef COMMON_DRIVER_PROGRESS_H
#define COMMON_DRIVER_PROGRESS_H

#include <stdbool.h>

typedef struct {
    bool terminal;
    double start_time, start_fraction;
    double shown_time, shown_fraction;
} Progress;

Progress progress_start(double fraction, double now);
bool progress_is_due(const Progress *progress, double fraction, double now);
void progress_show(Progress *progress, double fraction, const char *detail, double now);

/* Shows the last state, and leaves a terminal's cursor on a new line. */
void progress_end(Progress *progress, double fraction, const char *detail, double now);

#endif
