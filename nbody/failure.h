/* What a failure of milkyway_nbody may concern. run/program.c gives each the stock client's exit status. */
#ifndef NBODY_FAILURE_H
#define NBODY_FAILURE_H

#include "common/base/status.h"

enum {
    ABOUT_WORKUNIT = ABOUT_PROGRAM,
    ABOUT_HISTOGRAM,
    ABOUT_LUA_POTENTIAL,
    ABOUT_TREE,
    ABOUT_INCEST,
    ABOUT_NO_OUTPUT, /* none was asked for */
    SUBJECT_COUNT
};

/* A failure of the run that these parameters describe. */
#define fail_point(status, subject, ...)                                                                               \
    (status_set(status, ERROR_POINT, __VA_ARGS__), fail_as(status, ERROR_POINT, subject))

#endif
