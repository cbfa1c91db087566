/* A spherical component, sized and ready to be sampled. */
#ifndef NBODY_MODEL_MASS_PROFILE_H
#define NBODY_MODEL_MASS_PROFILE_H

#include "nbody/model/dwarf.h"
#include "nbody/rules.h"

typedef struct {
    const MassProfileKind *kind;
    double length;            /* a */
    double core, core_edge;   /* `rc` and `r1` of a cored profile; a King model's core is r0. Otherwise a */
    double taper;             /* `rcut`, or 0 */
    double shape;             /* Einasto's `n` or King's `W0` */
    double innermost;         /* a radius with little mass inside, if that is far less than the lengths above; or 0 */
    double typical_radius;    /* of a body's orbit, as calculateEps2Dwarf takes it */
    double amplitude;         /* multiplies the kind's functions; 0 for a tracer without mass */
    double cut, sampled_mass; /* bodies lie within that radius, and share that mass */
} MassProfile;

/* A profile of amplitude 1, not cut, at one radius. */
typedef struct {
    double enclosed, density;
    double slope; /* d ln rho/d ln r; King models do without */
} Shell;

/* What sizes a component besides its own numbers. */
typedef struct {
    Rules rules;
    double lengths; /* the sum of both components' scale lengths */
    double bound;   /* its entry of `samplingBounds`, or 0 */
} Sizing;

struct MassProfileKind {
    Shell (*shell)(const MassProfile *profile, double r); /* without the taper */

    /* Sets the typical radius, amplitude, cut and sampled mass. The dwarf has passed dwarf_check. */
    bool (*size)(MassProfile *profile, const Dwarf *dwarf, Sizing sizing, Status *status);

    double cost; /* of sizing it, and of a few shells */
};

extern const MassProfileKind plummer_profile, hernquist_profile, nfw_profile, cored_profile, einasto_profile,
    king_profile;

/* With only its lengths set. */
MassProfile mass_profile_of(const MassProfileKind *kind, double length);

/* Checks the dwarf, and sizes it. */
bool mass_profile_of_dwarf(const Dwarf *dwarf, Sizing sizing, MassProfile *profile, Status *status);

Shell mass_profile_shell(const MassProfile *profile, double r);

/* Sets the cut, and the sampled mass to that within it. */
void mass_profile_cut(MassProfile *profile, double radius);

/* The radius within which the profile has that mass. Fails if that is absurdly far out. */
bool mass_profile_radius_enclosing(const MassProfile *profile, double mass, double *radius, Status *status);

#endif
