/* Bounds on a term's density over a box in distance, mu and nu, and on the error of interpolating it there. They are
 * derived, not sampled, so nothing can hide between nodes. All logarithms are to base 2. See
 * docs/contributors/quadrature.md. */
#ifndef SEPARATION_QUADRATURE_BOUNDS_H
#define SEPARATION_QUADRATURE_BOUNDS_H

#include "kernels/separation/tile.h"

/* An interval on one axis. */
typedef struct {
    double centre, half;
    double cosine, sine; /* of an angle's centre */
} AxisInterval;

AxisInterval extent_between(double low, double high, int axis);

/* How a linear function of position can change along each axis of a box. */
typedef struct {
    double low, high;   /* its range in the box */
    double slope[AXES]; /* the most for each kpc along the axis */
    double size[AXES];  /* the same for any direction that the axis may bend into */
} Linear;

/* What a term's t (see TermKind) does in a box. */
typedef struct {
    const Term *term;
    double half[AXES], lever[AXES]; /* half-widths, and the most kpc in one unit of each */
    double stretch[AXES], norm;     /* the most that B magnifies a step along each axis, and any step */
    Linear outward;                 /* a lower bound on t that is exact at the box's centre */
    Linear height;                  /* Z, for the disk */
    double least, most;             /* the range of t */
} Enclosure;

Enclosure enclose(const Term *term, const Frame *frame, const AxisInterval *const box[AXES]);

/* The logarithm of a bound on the density in the box. It may be infinite. */
double enclosure_log_peak(const Enclosure *enclosure);

/* About how many times the density magnifies a relative error in position, where it is greatest in the box. */
double enclosure_condition(const Enclosure *enclosure);

/* Half the box's length along an axis, in the term's own measure. */
double enclosure_length(const Enclosure *enclosure, int axis);

/* The least multiple of `step`, up to `most`, at whose number of Chebyshev nodes interpolation along the axis errs by
 * no more than 2^log_allowed anywhere in the box; or 0 if none is known to. `*log_error` gets the bound that holds. */
size_t enclosure_order(const Enclosure *enclosure, int axis, double log_allowed, size_t step, size_t most,
                       double *log_error);

/* Within 2e-6 of the logarithm, for x >= 0, and several times faster than maths_log. */
double rough_log2(double x);

#endif
