/* What a workunit says about observing and scoring its bodies. Angles are in degrees. */
#ifndef NBODY_SCORE_SETTINGS_H
#define NBODY_SCORE_SETTINGS_H

#include "common/base/array.h"
#include "kernels/vec3.h"
#include "nbody/rules.h"
#include "nbody/score/components.h"
#include "nbody/score/rotation.h"

enum { HISTOGRAM_MAX_BINS = 1 << 20, WORKUNIT_MAX_RANGE_LIMITS = 256 };

/* A stream's axes in ICRS. Beta is the latitude, and is not negated as it is with Euler angles. */
typedef struct {
    bool is_set;
    Rotation axes;
} SkyFrame;

/* The stream's frame, as Euler angles unless `frame` is set, and the bins in it. */
typedef struct {
    double phi, theta, psi;
    double lambda_start, lambda_end;
    double beta_start, beta_end;
    uint32_t lambda_bins, beta_bins;
    SkyFrame frame;
} HistogramParams;

/* The mean of position x velocity over a stream, in kpc^2/Gyr. */
typedef struct {
    Vec3 mean, error; /* `L`, `LErr` */
} Momentum;

/* What a workunit may say in place of its data. */
typedef struct {
    NUMBER_ARRAY(WORKUNIT_MAX_RANGE_LIMITS) range_limits; /* `EMDRange` */
    uint32_t range_limit_count;                           /* `nRange`: how many of those count */
    Momentum momentum;
} ScoreTargets;

/* `galactocentric`. The stock client has the Sun at (-distance, 0, 0), Galactic axes, and the celestial pole of B1950.
 * Astropy lifts the Sun above the plane, and tilts the axes so that x points at the centre. */
typedef enum { GALACTOCENTRIC_STOCK, GALACTOCENTRIC_ASTROPY } Galactocentric;

typedef struct {
    double distance; /* `sunGCDist`: from the Galactic centre */
    Vec3 velocity;   /* `sunVelx`, `sunVely`, `sunVelz` */
    Galactocentric convention;
} Sun;

#define ASTROPY_SUN_HEIGHT 0.0208

/* The defaults of astropy's Galactocentric frame, in its version 4.0. */
Sun sun_of_astropy(void);

/* Values further than `cut` deviations from the mean are outliers; the rest's variance is scaled by `correction`. */
typedef struct {
    double cut, correction; /* `...Sigma`, `...Correct` */
} Clipping;

/* `nbodyLikelihoodMethod`: how the counts' shapes are compared. */
typedef enum {
    SHAPE_EMD,
    SHAPE_ORIGINAL,
    SHAPE_ALT_ORIGINAL,
    SHAPE_CHISQ_ALT,
    SHAPE_POISSON,
    SHAPE_KOLMOGOROV,
    SHAPE_KULLBACK_LEIBLER,
    SHAPE_SAHA,
    SHAPE_METHODS
} ShapeMethod;

typedef struct {
    Sun sun;
    /* A key's value is kept at component_of_key. Read them with score_settings_use and score_settings_clipping. */
    bool switches[SCORE_COMPONENTS];
    Clipping clippings[SCORE_COMPONENTS];
    double clipping_rounds; /* `IterMax`, as given */
    ShapeMethod method;
    Rules rules;
} ScoreSettings;

/* The stock client's defaults, with the usual 2.5 and 1.111 for every clipping. */
ScoreSettings score_settings_default(void);

ComponentSet score_settings_use(const ScoreSettings *settings);
Clipping score_settings_clipping(const ScoreSettings *settings, ScoreComponent component);

/* A fingerprint of all that turns stars into a histogram's values, the grid aside. It is never 0. */
uint32_t score_settings_view(const ScoreSettings *settings, const HistogramParams *params);

/* As workunits spell it. */
const char *shape_method_name(ShapeMethod method);

/* Fails unless there is at least one bin and at most HISTOGRAM_MAX_BINS. */
bool histogram_params_check(const HistogramParams *params, Status *status);

bool score_targets_check(const ScoreTargets *targets, Status *status);

#endif
