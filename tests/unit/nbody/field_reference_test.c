/* Figures from outside: galpy's orbits, and the exponential disks' defining integral. */
#include "nbody/model/orbit.h"
#include "tests/unit/nbody/galaxies.h"

typedef struct {
    PartRecipe parts[FIELD_MAX_PARTS];
    Phase ends[2];
} ReferenceOrbits;

typedef struct {
    const char *constructor;
    double aspect, place[2], acceleration[2]; /* R and z, for M = a = 1 */
} ReferenceDisk;

#include "tests/unit/nbody/field_references.h"

static void orbits_agree_with_galpy(void)
{
    const double step = 0x1p-19;
    const Leg leg = {REFERENCE_DURATION - 0.5 * step, step, false}; /* so that it does not overshoot */
    for (size_t i = 0; i < COUNT_OF(reference_orbits); i++) {
        Status status = {0};
        Potential potential = potential_of(reference_orbits[i].parts, FIELD_MAX_PARTS);
        for (size_t k = 0; k < potential.count; k++) { /* a leg takes a bar one step late */
            double *value = potential.parts[k].value;
            value[parameter_named("startAngle")] += value[parameter_named("patternSpeed")] * step;
        }
        Field *field = field_new(&potential, &status);
        REQUIRE_OK(field, &status);
        for (size_t k = 0; k < COUNT_OF(reference_starts); k++) {
            Phase phase = reference_starts[k];
            REQUIRE_OK(orbit_follow(&(Galaxy){.field = field}, leg, &phase, NULL, (Pulse){0}, &status), &status);
            CHECK_VECTOR(phase.position, reference_orbits[i].ends[k].position, 1e-6);
            CHECK_VECTOR(phase.velocity, reference_orbits[i].ends[k].velocity, 1e-6);
        }
        field_free(field);
    }
}

static void thick_disks_agree_with_the_hankel_integral(void)
{
    const double mass = 3e5, length = 2.5;
    FieldCache cache = {0};
    for (size_t i = 0; i < COUNT_OF(reference_disks); i++) {
        Status status = {0};
        const ReferenceDisk *disk = &reference_disks[i];
        const PartRecipe part = {FAMILY_DISK, disk->constructor, {mass, length, disk->aspect * length}};
        const Potential potential = potential_of(&part, 1);
        const Field *field = field_cache_get(&cache, &potential, &status);
        REQUIRE_OK(field, &status);

        const Vec3 at = vec3_scale(length, vec3(0.6 * disk->place[0], -0.8 * disk->place[0], -disk->place[1]));
        const Vec3 unit = vec3(0.6 * disk->acceleration[0], -0.8 * disk->acceleration[0], -disk->acceleration[1]);
        CHECK_VECTOR(field_at(field, field_instant(field, 0.0), at), vec3_scale(mass / (length * length), unit), 1e-7);
    }
    field_cache_clear(&cache);
}

SUITE(TEST(orbits_agree_with_galpy), TEST(thick_disks_agree_with_the_hankel_integral))
