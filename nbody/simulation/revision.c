#include "nbody/simulation/revision.h"

#include <assert.h>

#include "common/base/array.h"
#include "nbody/engine/rule.h"

static bool uses_fast_gravity(const Workunit *workunit)
{
    return gravity_is_fast(&workunit->context.gravity, &workunit->bodies);
}

/* The methods that only some runs use. One that has no row is of the base revision. */
static const struct {
    bool (*is_used)(const Workunit *workunit);
    unsigned revision;
} methods[] = {
    {uses_fast_gravity, 4},
};

unsigned workunit_revision(const Workunit *workunit)
{
    unsigned revision = NBODY_BASE_REVISION;
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        if (methods[i].revision > revision && methods[i].is_used(workunit))
            revision = methods[i].revision;
    assert(revision <= NBODY_NEWEST_REVISION);
    return revision;
}
