/* One search parameter, and how flags name it. */
#ifndef COMMON_FIT_PARAMETER_H
#define COMMON_FIT_PARAMETER_H

#include "common/base/status.h"
#include "common/text/span.h"

enum { PARAMETER_NAME_SIZE = 32, PARAMETER_UNIT_SIZE = 48 };

typedef struct {
    char name[PARAMETER_NAME_SIZE];
    char unit[PARAMETER_UNIT_SIZE]; /* as astropy spells it, or empty */
    double value;
    bool varies;        /* in a fit without --vary */
    bool is_held;       /* --set gave its value, so a fit varies it only if it is named */
    double least, most; /* equal if it has no range of its own */
    bool is_log;        /* it is searched by its logarithm */
    double period;      /* 0 unless it is an angle */
    bool rippled;
    bool is_idle; /* the program has found that it changes nothing, and has said so */
} FitParameter;

/* By its name, or by its number from 1. */
bool parameter_find(const FitParameter *parameters, size_t count, Span word, size_t *index, Status *status);

/* Applies one NAME=V of --set, and says to which. */
bool parameter_set(FitParameter *parameters, size_t count, const char *word, size_t *index, Status *status);

#endif
