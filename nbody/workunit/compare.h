/* Whether two evaluations of a workunit describe one run. It shows a seed or a parameter that has no effect. */
#ifndef NBODY_WORKUNIT_COMPARE_H
#define NBODY_WORKUNIT_COMPARE_H

#include "nbody/workunit/workunit.h"

/* Settings that cannot change a score are passed over, and so is what a potential written in Lua returns. */
bool workunit_same_run(const Workunit *a, const Workunit *b);
bool workunit_same_histogram(const WorkunitHistogram *a, const WorkunitHistogram *b);

/* Compares such potentials at a few hundred places, from 10 pc to 500 kpc from the centre. */
bool workunit_same_lua_potential(const WorkunitInput *a, const WorkunitInput *b, double duration, bool *same,
                                 Status *status);

#endif
