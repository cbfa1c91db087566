/* A workunit's search parameters: as it declares them or else as p1, p2 and so on, with the values of the command line,
 * of --set, and of its defaults. */
#ifndef NBODY_RUN_PARAMETERS_H
#define NBODY_RUN_PARAMETERS_H

#include "common/cli/flags.h"
#include "common/text/number.h"
#include "nbody/workunit/workunit.h"

typedef struct {
    FitParameter *items; /* a value is NaN where it is missing, or is no number */
    const char **words;  /* as the script gets them; NULL where one is missing */
    NumberText *numbers;
    size_t count;
    bool are_declared;
} RunParameters;

/* Makes `lua` use them, so they must outlive it. If none is declared, there are at least `least_count`. Release them
 * even after a failure. */
bool run_parameters_resolve(RunParameters *parameters, WorkunitInput *lua, const WordList *settings, size_t least_count,
                            Status *status);
void run_parameters_free(RunParameters *parameters);

void run_parameters_assign(RunParameters *parameters, size_t index, double value);

/* Fails if one is missing. */
bool run_parameters_check(const RunParameters *parameters, Status *status);

#endif
