/* How a run's bodies pull on one another. */
#ifndef NBODY_GRAVITY_H
#define NBODY_GRAVITY_H

#include "kernels/nbody/softening.h"

typedef enum { CRITERION_TREE_CODE, CRITERION_SW93, CRITERION_BH86, CRITERION_EXACT } Criterion;

/* As workunits spell it. */
static inline const char *criterion_name(Criterion criterion)
{
    static const char *const names[] = {"TreeCode", "SW93", "BH86", "Exact"};
    return names[criterion];
}

typedef enum { GRAVITY_REFERENCE, GRAVITY_FAST } GravityMethod;

typedef struct {
    GravityMethod method;
    Criterion criterion;
    double theta;
    Softening eps2;
    double root_side; /* `treeRSize`: the side that the root starts with */
    bool quadrupoles, allow_incest;
} Gravity;

#endif
