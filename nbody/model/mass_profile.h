/* A spherical component, sized and ready to be sampled. */
#ifndef NBODY_MODEL_MASS_PROFILE_H
#define NBODY_MODEL_MASS_PROFILE_H

#include "nbody/model/dwarf.h"

typedef struct {
    const MassProfileKind *kind;
    double length;            /* a */
    double core, core_edge;   /* `rc` and `r1` of a cored profile, and otherwise a */
    double amplitude;         /* multiplies the kind's functions; 0 for a tracer without mass */
    double cut, sampled_mass; /* bodies lie within that radius, and share that mass */
} MassProfile;

/* A profile of amplitude 1, not cut, at one radius. */
typedef struct {
    double enclosed, density;
    double slope; /* d ln rho/d ln r */
} Shell;

struct MassProfileKind {
    Shell (*shell)(const MassProfile *profile, double r);

    /* Sets the amplitude, cut and sampled mass for a dwarf of that mass, whose scale lengths add up to `lengths`. */
    void (*size)(MassProfile *profile, double mass, double lengths);
};

extern const MassProfileKind plummer_profile, hernquist_profile, nfw_profile, cored_profile;

/* With only its lengths set. */
MassProfile mass_profile_of(const MassProfileKind *kind, double length);

/* Checks the two components of a dwarf, and sizes them. */
bool mass_profiles_of_dwarf(const Dwarf components[2], MassProfile profiles[2], Status *status);

/* The radius within which the profile has that mass. Fails if that is absurdly far out. */
bool mass_profile_radius_enclosing(const MassProfile *profile, double mass, double *radius, Status *status);

#endif
