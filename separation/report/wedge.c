/* The stars in the plane of the stripe, with the Sun at the origin and the footprint's middle straight up. */
#include <stdio.h>
#include <stdlib.h>

#include "common/base/array.h"
#include "common/maths/maths.h"
#include "common/maths/random.h"
#include "separation/model/sky.h"
#include "separation/report/parts.h"

enum { MOST_STARS = 100000, ARC_POINTS = 49, SPOKES = 5, GROUPS = PICTURED_STREAMS + 2 };

typedef struct {
    float x, y;
    uint8_t group; /* the last is for all further streams */
} Dot;

typedef struct {
    double x[ARC_POINTS], y[ARC_POINTS];
    char label[32];
} Curve;

static void polar(const Survey *survey, double mu, double r, double *x, double *y)
{
    const double angle = maths_radians(mu - range_middle(survey->areas[0].ranges[AXIS_MU]));
    *x = r * maths_sin(angle);
    *y = r * maths_cos(angle);
}

/* Gives each star to one component at random, by its probabilities. Giving it to the likeliest would draw sharp edges
 * that are not there, and hide any stream that nowhere outnumbers the background. */
static void place_dots(Report *report, const ScoredStripe *stripe, Dot *dots, size_t count)
{
    const size_t streams = stripe->model->stream_count;
    Membership *membership = stripe_membership(report, stripe, stripe->stars);
    double *probabilities = report_array(report, streams + 1, sizeof *probabilities);
    const Frame frame = sky_frame(stripe->survey->wedge);
    Random random;
    random_start(&random, 1);
    for (size_t i = 0; membership && probabilities && i < count; i++) {
        const size_t star = (size_t)((uint64_t)i * stripe->stars->count / count);
        membership_of(membership, star, probabilities);
        size_t component = 0;
        for (double left = random_open_open(&random); component < streams && left > probabilities[component];)
            left -= probabilities[component++];

        double place[AXES], x, y;
        catalogue_locate(stripe->stars, star, stripe->survey, &frame, place);
        polar(stripe->survey, place[AXIS_MU], catalogue_column(stripe->stars, STAR_R)[star], &x, &y);
        dots[i] = (Dot){(float)x, (float)y, (uint8_t)size_min(component, GROUPS - 1)};
    }
    free(probabilities);
    membership_free(membership);
}

/* The footprint's far edge, then lines of constant mu. Widens the axes to hold them. */
static void make_guides(const Survey *survey, Curve *curves, CloudGuide *guides, CloudCoordinate *coordinates)
{
    const Range mu = survey->areas[0].ranges[AXIS_MU], magnitude = survey->areas[0].ranges[AXIS_DISTANCE];
    const double far = sky_distance(fmax(magnitude.min, magnitude.max)), margin = 0.14 * far;
    ReportAxis *across = &coordinates[0].axis, *up = &coordinates[1].axis;
    up->start = -0.2 * margin;
    for (size_t i = 0; i < ARC_POINTS; i++) {
        polar(survey, mu.min + (mu.max - mu.min) * (double)i / (ARC_POINTS - 1), far, &curves->x[i], &curves->y[i]);
        across->end = fmax(across->end, fmax(fabs(curves->x[i]), 0.3 * far) + margin);
        up->start = fmin(up->start, curves->y[i] - 0.2 * margin);
    }
    across->start = -across->end;
    up->end = far + margin;
    guides[0] = (CloudGuide){NULL, ARC_POINTS, curves->x, curves->y};

    for (size_t i = 0; i < SPOKES; i++) {
        Curve *spoke = &curves[i + 1];
        const double exact = mu.min + (mu.max - mu.min) * (double)i / (SPOKES - 1);
        const double at = i % (SPOKES - 1) == 0 || fabs(mu.max - mu.min) < 20.0 ? exact : round(exact);
        spoke->x[0] = spoke->y[0] = 0.0;
        polar(survey, at, far + 0.5 * margin, &spoke->x[1], &spoke->y[1]);
        snprintf(spoke->label, sizeof spoke->label, "%s%.4g°", i == SPOKES / 2 ? "μ = " : "", at);
        guides[i + 1] = (CloudGuide){spoke->label, 2, spoke->x, spoke->y};
    }
}

static void add_cloud(Report *report, const ScoredStripe *stripe, const Dot *dots, size_t count, float *values)
{
    CloudCoordinate coordinates[] = {{{"Across the line of sight", "kpc", 0.0, 0.0}, values},
                                     {{"From the Sun", "kpc", 0.0, 0.0}, values + count}};
    Curve curves[SPOKES + 1];
    CloudGuide guides[SPOKES + 1];
    make_guides(stripe->survey, curves, guides, coordinates);

    const size_t group_count = size_min(stripe->model->stream_count + 1, GROUPS);
    ComponentName names[GROUPS];
    CloudGroup groups[GROUPS];
    CloudView views[GROUPS + 1] = {{"All stars", 0, 1, true, guides, COUNT_OF(guides), NULL}};
    size_t sorted = 0;
    for (size_t g = 0; g < group_count; g++) {
        names[g] = g < GROUPS - 1 ? stripe_component_name(g) : (ComponentName){"Other streams"};
        groups[g] = (CloudGroup){.name = names[g].text, .colour = stripe_component_colour(g)};
        views[g + 1] = views[0];
        views[g + 1].title = names[g].text;
        views[g + 1].only = &groups[g];
        for (size_t i = 0; i < count; i++) {
            if (dots[i].group != g)
                continue;
            values[sorted] = dots[i].x;
            values[count + sorted++] = dots[i].y;
            groups[g].count++;
        }
    }
    report_cloud(report, &(ReportCloud){groups, group_count, coordinates, COUNT_OF(coordinates), views,
                                        group_count > 1 ? group_count + 1 : 1, 1, NULL, NULL});
}

void report_wedge(Report *report, const ScoredStripe *stripe)
{
    const size_t count = size_min(stripe->stars->count, MOST_STARS);
    Dot *dots = report_array(report, count, sizeof *dots);
    float *values = report_array(report, 2 * count, sizeof *values);
    if (dots && values) {
        report_note(report,
                    "%s star is drawn at its nominal distance, and given to one component at random by its "
                    "probabilities. If the streams are right, the background that they leave is smooth.",
                    count < stripe->stars->count ? "In this sample, each" : "Each");
        place_dots(report, stripe, dots, count);
        add_cloud(report, stripe, dots, count, values);
    }
    free(dots);
    free(values);
}
