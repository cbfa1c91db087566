/* One search parameter. */
#ifndef COMMON_FIT_PARAMETER_H
#define COMMON_FIT_PARAMETER_H

#include <stdbool.h>

typedef struct {
    char name[32];
    const char *unit; /* as astropy spells it, or NULL */
    double value;
    bool varies; /* in a fit without --vary */
    double least, most;
    double period; /* 0 unless it is an angle */
    bool rippled;
    bool is_idle; /* the program has found that it changes nothing, and has said so */
} FitParameter;

#endif
