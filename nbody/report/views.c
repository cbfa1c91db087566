#include <stdlib.h>

#include "common/base/array.h"
#include "nbody/report/report.h"
#include "nbody/score/observe.h"

enum { X, Y, Z, LONGITUDE, LATITUDE, LAMBDA, BETA, COORDINATES };
enum { LANDMARKS = 3 };

/* The Sun, the Galactic centre and the LMC. One that the run lacks is nowhere. */
static Vec3 landmark_at(const Film *film, size_t frame, size_t landmark, bool has_field)
{
    const Vec3 nowhere = {NAN, NAN, NAN};
    const Vec3 places[LANDMARKS] = {
        observer_make(film->context.score.sun, NULL).place,
        has_field ? vec3(0.0, 0.0, 0.0) : nowhere,
        film->context.lmc ? film->frames[frame].lmc : nowhere,
    };
    return places[landmark];
}

/* `values` holds one coordinate after another. */
static void project(const Film *film, const HistogramParams *params, bool has_field, float *values)
{
    const Observer observer = observer_make(film->context.score.sun, params);
    const size_t points = film->count + LANDMARKS, total = points * film->frame_count;
    for (size_t at = 0; at < total; at++) {
        const size_t frame = at / points, i = at % points;
        const Vec3 p = i < film->count ? film->positions[frame * film->count + i]
                                       : landmark_at(film, frame, i - film->count, has_field);
        const Observables seen = observe(&observer, p, vec3(0.0, 0.0, 0.0));
        const double l = isnan(seen.beta) ? seen.beta : seen.l;
        const double row[COORDINATES] = {p.x, p.y, p.z, l, seen.b, seen.lambda, seen.beta};
        for (size_t c = 0; c < COORDINATES; c++)
            values[c * total + at] = (float)row[c];
    }
}

/* A cube that holds nearly all the stars (or dark bodies, if there are none) in every frame, and the Galaxy. */
static void frame_space(const Film *film, bool has_field, const float *values, double *scratch,
                        CloudCoordinate *coordinates)
{
    const size_t points = film->count + LANDMARKS, first = film->dark_count < film->count ? film->dark_count : 0;
    const double galaxy = has_field ? 1.25 * fabs(film->context.score.sun.distance) : (double)-INFINITY;
    double middle[3], side = 0.0;
    for (size_t c = X; c <= Z; c++) {
        double least = -galaxy, most = galaxy;
        for (size_t frame = 0; frame < film->frame_count; frame++) {
            for (size_t i = first; i < film->count; i++)
                scratch[i - first] = values[(c * film->frame_count + frame) * points + i];
            const size_t finite = report_sort(scratch, film->count - first), strays = finite / 50;
            if (finite > 0) {
                least = fmin(least, scratch[strays]);
                most = fmax(most, scratch[finite - 1 - strays]);
            }
        }
        middle[c] = least <= most ? (least + most) / 2.0 : 0.0;
        side = fmax(side, most - least);
    }
    const double reach = side > 0.0 ? 0.56 * side : 1.0;
    for (size_t c = X; c <= Z; c++) {
        coordinates[c].axis.start = middle[c] - reach;
        coordinates[c].axis.end = middle[c] + reach;
    }
}

/* Centres the sky on longitude 0 instead of 180 if most bodies end up on that side. */
static void centre_sky(const Film *film, float *longitudes, ReportAxis *axis)
{
    const size_t points = film->count + LANDMARKS, total = points * film->frame_count;
    size_t inward = 0;
    for (size_t i = 0; i < film->count; i++)
        inward += fabsf(longitudes[total - points + i] - 180.0F) > 90.0F;
    if (2 * inward <= film->count)
        return;
    for (size_t at = 0; at < total; at++)
        longitudes[at] -= longitudes[at] > 180.0F ? 360.0F : 0.0F;
    axis->start = 180.0;
    axis->end = -180.0;
}

/* Narrows an axis to the bins' extent with a margin. */
static void zoom(ReportAxis *axis, double start, double end, double margin)
{
    const double pad = margin * fabs(end - start);
    const double least = fmax(axis->start, fmin(start, end) - pad), most = fmin(axis->end, fmax(start, end) + pad);
    if (least < most) {
        axis->start = least;
        axis->end = most;
    }
}

static void add_cloud(Report *report, const Film *film, const HistogramParams *params, CloudCoordinate *coordinates)
{
    const CloudGroup groups[] = {
        {"dark matter", film->dark_count, .colour = COLOUR_FAINT},
        {"stars", film->count - film->dark_count, .colour = 1},
        {"Sun", 1, .colour = 2, .landmark = true},
        {"Galactic centre", 1, .colour = COLOUR_TEXT, .landmark = true},
        {"LMC", 1, .colour = 3, .landmark = true},
    };
    const HistogramParams binning = params ? *params : (HistogramParams){0};
    zoom(&coordinates[LAMBDA].axis, binning.lambda_start, binning.lambda_end, 0.1);
    zoom(&coordinates[BETA].axis, binning.beta_start, binning.beta_end, 0.75);
    const double x[] = {binning.lambda_start, binning.lambda_end, binning.lambda_end, binning.lambda_start,
                        binning.lambda_start};
    const double y[] = {binning.beta_start, binning.beta_start, binning.beta_end, binning.beta_end, binning.beta_start};
    const CloudGuide outline = {NULL, COUNT_OF(x), x, y};

    CloudView views[4] = {{"On the sky", LONGITUDE, LATITUDE, .to_scale = true}};
    size_t view_count = 1;
    if (params)
        views[view_count++] = (CloudView){"In the histogram's frame", LAMBDA, BETA, false, &outline, 1, NULL};
    views[view_count++] = (CloudView){"From the north Galactic pole", X, Y, .to_scale = true};
    views[view_count++] = (CloudView){"From the side", X, Z, .to_scale = true};

    double times[COUNT_OF(film->frames)];
    for (size_t frame = 0; frame < film->frame_count; frame++)
        times[frame] = film->frames[frame].time;
    report_cloud(report, &(ReportCloud){groups, COUNT_OF(groups), coordinates, params ? COORDINATES : LAMBDA, views,
                                        view_count, film->frame_count, times, "Gyr"});
}

void report_film(Report *report, const Film *film, const HistogramParams *params, bool has_field)
{
    if (film->frame_count == 0)
        return;
    report_section(report, "The stream");
    if (film->count < film->body_count)
        report_note(report, "A sample of %zu of the %zu bodies.", film->count, film->body_count);
    if (film->context.use_best_likelihood)
        report_note(report, "The slider ends at the final state. The likelihood below may be that of a better state "
                            "shortly before it.");
    if (film->frames[0].time > 0.0)
        report_note(
            report,
            "The run was resumed from a checkpoint that was made without --report, so its frames start at %.4g Gyr.",
            film->frames[0].time);

    CloudCoordinate coordinates[COORDINATES] = {
        [X].axis = {"X", "kpc", 0.0, 0.0},
        [Y].axis = {"Y", "kpc", 0.0, 0.0},
        [Z].axis = {"Z", "kpc", 0.0, 0.0},
        [LONGITUDE].axis = {"Galactic longitude", "deg", 360.0, 0.0},
        [LATITUDE].axis = {"Latitude", "deg", -90.0, 90.0},
        [LAMBDA].axis = {"λ", "deg", -180.0, 180.0},
        [BETA].axis = {"β", "deg", -90.0, 90.0},
    };
    const size_t total = (film->count + LANDMARKS) * film->frame_count;
    float *values = report_array(report, COORDINATES * total, sizeof *values);
    double *scratch = report_array(report, film->count, sizeof *scratch);
    if (values && scratch) {
        project(film, params, has_field, values);
        frame_space(film, has_field, values, scratch, coordinates);
        centre_sky(film, values + LONGITUDE * total, &coordinates[LONGITUDE].axis);
        for (size_t c = 0; c < COORDINATES; c++)
            coordinates[c].values = values + c * total;
        add_cloud(report, film, params, coordinates);
    }
    free(values);
    free(scratch);
}
