#include "nbody/engine/outside.h"

#include "nbody/field/field.h"

Outside outside_at(const EngineSetup *setup, Surroundings now)
{
    Outside outside = {.lmc = now.lmc,
                       .lmc_mass = setup->lmc_mass,
                       .lmc_scale = setup->lmc_scale,
                       .has_field = setup->field != NULL,
                       .has_lmc = setup->has_lmc};
    if (setup->field)
        outside.instant = field_instant(setup->field, now.time);
    return outside;
}
