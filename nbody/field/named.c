#include "nbody/field/named.h"

#include "nbody/units.h"

typedef struct {
    Family family;
    const char *constructor;
    double values[3]; /* in the order of its keys */
} NamedPart;

/* galpy's unit of mass, for a circular speed of 220 km/s at 8 kpc. */
#define GALPY_MASS (220.0 * KM_PER_SECOND * 220.0 * KM_PER_SECOND * 8.0)
#define SUNS (1.0 / SOLAR_MASSES_PER_UNIT)

/* Bovy 2015, ApJS 216, 29: at 8 kpc the parts give 5, 60 and 35 per cent of the pull. */
static const NamedPart bovy_2015[] = {
    {FAMILY_SPHERICAL, "powerLawCutoff", {0.05000000020793905 * GALPY_MASS, 1.9, 1.8}},
    {FAMILY_DISK, "miyamotoNagai", {0.7574802019371595 * GALPY_MASS, 3.0, 0.28}},
    {FAMILY_HALO, "nfwmass", {4.852230533527998 * GALPY_MASS, 16.0}},
    {0},
};

/* gala's. Its three disks stand for an exponential one of 4.7717e10 solar masses, 2.6 kpc long and 0.3 kpc high. */
static const NamedPart gala_2022[] = {
    {FAMILY_SPHERICAL, "hernquist", {1.8142e9 * SUNS, 0.0688867}},
    {FAMILY_SPHERICAL, "hernquist", {5e9 * SUNS, 1.0}},
    {FAMILY_DISK, "miyamotoNagai", {7872306998.700792 * SUNS, 1.5259431976529216, 0.20663742603550295}},
    {FAMILY_DISK, "miyamotoNagai", {-275625221944.33154 * SUNS, 6.782764436261113, 0.20663742603550295}},
    {FAMILY_DISK, "miyamotoNagai", {320618418897.9487 * SUNS, 5.894799616164217, 0.20663742603550295}},
    {FAMILY_HALO, "nfwmass", {5.5427e11 * SUNS, 15.626}},
    {0},
};

static const struct {
    const char *name;
    const NamedPart *parts;
} named[NAMED_POTENTIALS] = {{"MWPotential2014", bovy_2015}, {"MilkyWayPotential2022", gala_2022}};

const char *named_potential_name(int which)
{
    return named[which].name;
}

bool named_potential(int which, Potential *out, Status *status)
{
    out->count = 0;
    for (const NamedPart *part = named[which].parts; part->constructor; part++) {
        Component component = {.kind = component_kind_named(part->family, part->constructor)};
        for (size_t i = 0; component.kind->keys[i]; i++)
            component.value[component.kind->keys[i]] = part->values[i];
        if (!potential_add(out, &component, status))
            return false;
    }
    return true;
}
