/* The stars of a catalogue. */
#ifndef NBODY_SCORE_STAR_H
#define NBODY_SCORE_STAR_H

#include "nbody/score/observe.h"

/* All but the place on the sky may be NaN, for a value that is missing. A missing error is 0. */
typedef struct {
    Astrometry seen, error; /* that in `ra` is an angle on the sky */
    double weight;
} Star;

typedef struct {
    Star *items; /* released with free */
    size_t count;
    double mass; /* in solar masses: what they all stand for, if the file says; otherwise 0 */
} Stars;

#endif
