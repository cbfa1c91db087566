/* A stream's axis has no direction, so (theta + pi, phi) and (-theta, phi + pi) are both (theta, phi). Bounds that hold
 * every axis therefore bound nothing. */
#ifndef SEPARATION_FIT_SYMMETRY_H
#define SEPARATION_FIT_SYMMETRY_H

#include "common/fit/problem.h"

extern const Symmetry stream_axis_symmetry;

#endif
