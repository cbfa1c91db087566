/* Directions and distances as the survey gives them. Angles are in degrees. */
#ifndef SEPARATION_MODEL_SKY_H
#define SEPARATION_MODEL_SKY_H

#include "kernels/separation/star.h"
#include "kernels/separation/tile.h"

#define NODE_MU 95.0 /* where every stripe crosses the celestial equator */

Frame sky_frame(int wedge);

/* Galactic unit vectors. */
Vec3 sky_from_survey(const Frame *frame, double mu, double nu);
Vec3 sky_from_galactic(double l, double b);

/* Their inverses; mu and l are from 0 to 360. */
void sky_to_survey(const Frame *frame, Vec3 direction, double *mu, double *nu);
void sky_to_galactic(Vec3 direction, double *l, double *b);

/* In kpc, for a star of absolute magnitude 4.2. */
double sky_distance(double magnitude);
double sky_magnitude(double distance);

/* The convolution over absolute magnitude. */
typedef struct {
    MagnitudeNode nodes[MAX_CONVOLVE];
    uint32_t count, padded_count;
    bool modfit;
} Convolution;

void convolution_init(Convolution *convolution, uint32_t order, bool modfit);

#endif
