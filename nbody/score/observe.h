/* A body as it is seen from the Sun. */
#ifndef NBODY_SCORE_OBSERVE_H
#define NBODY_SCORE_OBSERVE_H

#include "nbody/score/settings.h"

typedef struct {
    Sun sun;
    Vec3 axes[3]; /* of the stream's frame, in Galactic coordinates */
    Vec3 pole;    /* the celestial north pole */
} Observer;

/* In degrees, kpc, kpc/Gyr and mas/yr. */
typedef struct {
    double l, b, distance;
    double vlos;          /* in the Galaxy's rest frame */
    double pm_ra, pm_dec; /* pm_ra includes the factor cos(dec) */
    double lambda, beta;
} Observables;

/* Without `params` (NULL), the Euler angles are 0. */
Observer observer_make(Sun sun, const HistogramParams *params);

/* These are the very numbers that histograms are made from. */
Observables observe(const Observer *observer, Vec3 position, Vec3 velocity);

#endif
