#include "nbody/engine/adaptive/swarm.h"

#include "nbody/field/field.h"

INLINE Real3 load3(Column3 column, size_t i)
{
    return real3(real_load(column.x + i), real_load(column.y + i), real_load(column.z + i));
}

INLINE void store3(Column3 column, size_t i, Real3 value)
{
    real_store(column.x + i, value.x);
    real_store(column.y + i, value.y);
    real_store(column.z + i, value.z);
}

/* Each force has a loop of its own, which is short enough for the processor to work on several vectors at once. */
static void make_hop(const Swarm *shared, size_t first, size_t end, const Hop *given, const EngineSetup *setup)
{
    const Swarm swarm = *shared; /* copies, which the stores below cannot alias */
    const Hop hop = *given;
    const LmcProfile lmc = setup->lmc;
    const Field *field = setup->field;
    for (size_t i = first; i < end; i += LANES)
        store3(swarm.at, i, hop_advanced(load3(swarm.at, i), hop.drift, load3(swarm.velocity, i)));
    if (!hop.kicks)
        return;

    for (size_t i = first; i < end; i += LANES)
        store3(swarm.outside, i, hop_frame_and_lmc(hop.frame, lmc, hop.lmc_centre, load3(swarm.at, i)));
    for (size_t i = first; field && i < end; i += LANES) {
        const Real3 pull = field_acceleration(&field->model, field->tables, hop.instant, load3(swarm.at, i));
        store3(swarm.outside, i, real3_add(load3(swarm.outside, i), pull));
    }
    for (size_t i = first; i < end; i += LANES)
        store3(swarm.velocity, i, hop_advanced(load3(swarm.velocity, i), hop.kick, load3(swarm.outside, i)));
}

const SwarmCode LANES_NAME(swarm_code) = {make_hop};
