/* From a run's settings and masses to the rule that its trees follow. */
#ifndef NBODY_ENGINE_RULE_H
#define NBODY_ENGINE_RULE_H

#include "common/base/status.h"
#include "kernels/nbody/tree.h"
#include "nbody/body.h"
#include "nbody/gravity.h"

/* Fails on a mass that is not finite. Where floats would not do, the fast method yields to the reference one. */
bool tree_rule_for(TreeRule *rule, const Gravity *gravity, const Body *bodies, size_t count, double side,
                   Status *status);

/* Whether a run of these bodies really uses the fast method. */
bool gravity_is_fast(const Gravity *gravity, const Bodies *bodies);

bool softening_suits_fast(Softening eps2);

#endif
