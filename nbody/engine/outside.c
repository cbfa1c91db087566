#include "nbody/engine/outside.h"

#include "nbody/field/field.h"

Outside outside_at(const EngineSetup *setup, Surroundings now)
{
    Outside outside = {.lmc_centre = now.lmc, .lmc = setup->lmc, .has_field = setup->field != NULL};
    if (setup->field)
        outside.instant = field_instant(setup->field, now.time);
    return outside;
}
