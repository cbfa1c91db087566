/* A body as it is seen from the Sun, and the way back from what is seen. */
#ifndef NBODY_SCORE_OBSERVE_H
#define NBODY_SCORE_OBSERVE_H

#include "nbody/score/settings.h"

/* Every vector and axis is in the simulation's coordinates. */
typedef struct {
    Sun sun;
    Vec3 place;   /* the Sun's */
    Vec3 axes[3]; /* of the stream's frame; beta is minus the latitude about the third */
    Vec3 pole;    /* the celestial north pole that proper motions refer to */
    Rotation galactic, icrs;
} Observer;

/* In degrees, kpc, kpc/Gyr and mas/yr. */
typedef struct {
    double l, b, distance;
    double vlos;          /* in the Galaxy's rest frame */
    double pm_ra, pm_dec; /* pm_ra includes the factor cos(dec) */
    double lambda, beta;
} Observables;

/* As a catalogue has it: ICRS, from the moving Sun, in degrees, kpc, mas/yr and km/s. */
typedef struct {
    double ra, dec, distance;
    double pm_ra, pm_dec, radial_velocity;
} Astrometry;

/* Without `params` (NULL), the Euler angles are 0. */
Observer observer_make(Sun sun, const HistogramParams *params);

/* These are the very numbers that histograms are made from. */
Observables observe(const Observer *observer, Vec3 position, Vec3 velocity);

Astrometry astrometry_of(const Observer *observer, Vec3 position, Vec3 velocity);
void astrometry_place(const Observer *observer, Astrometry seen, Vec3 *position, Vec3 *velocity);

/* The unit vector at that longitude and latitude, in degrees. */
Vec3 sky_direction(double longitude, double latitude);

/* The frame with that pole, whose longitude is 0 where its equator has the right ascension `ra0`. */
bool sky_frame_from_pole(SkyFrame *frame, double ra, double dec, double ra0, Status *status);

/* Fails unless the rows are unit vectors at right angles, to the few digits that a paper may give. */
bool sky_frame_from_matrix(SkyFrame *frame, Rotation matrix, Status *status);

#endif
