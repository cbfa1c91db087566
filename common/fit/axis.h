/* The words of --vary and --scan. */
#ifndef COMMON_FIT_AXIS_H
#define COMMON_FIT_AXIS_H

#include "common/fit/parameter.h"

/* One parameter's range. */
typedef struct {
    size_t parameter, steps;
    double first, last;
    bool is_log;
} FitAxis;

/* Reads NAME, or NAME=MIN:MAX, which for a scan must have :STEPS. Then :log or :linear may follow. */
bool axis_parse(FitAxis *axis, const char *word, bool is_scan, const FitParameter *parameters, size_t count,
                Status *status);

/* Between a parameter's value and the variable that a search moves. The ends of the range stay exact. */
double axis_variable(const FitAxis *axis, double value);
double axis_value(const FitAxis *axis, double variable);

#endif
