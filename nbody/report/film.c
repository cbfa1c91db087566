#include "nbody/report/film.h"

#include <stdlib.h>

#include "common/base/array.h"

/* Stars are what is observed, so they get the larger share of the sample. */
enum { DARK_SAMPLE = FILM_SAMPLE / 3 };

/* Picks `wanted` of the `total` bodies of one kind at even intervals. Returns the mass of them all. */
static double pick(Film *film, const Bodies *bodies, bool dark, size_t total, size_t wanted)
{
    const size_t first = film->count;
    double all = 0.0, picked = 0.0;
    uint64_t seen = 0;
    for (size_t i = 0; i < bodies->count; i++) {
        const Body *body = &bodies->items[i];
        if (body->dark != dark)
            continue;
        all += body->mass;
        if (seen++ * wanted < (uint64_t)(film->count - first) * total || film->count - first == wanted)
            continue;
        picked += body->mass;
        film->picks[film->count] = (uint32_t)i;
        film->sample[film->count++] = *body;
    }
    for (size_t i = first; i < film->count && picked > 0.0; i++)
        film->sample[i].mass *= all / picked;
    return all;
}

Film *film_new(const Context *context, const Bodies *bodies, Pool *pool, Isa isa, Status *status)
{
    const size_t count = size_min(bodies->count, FILM_SAMPLE);
    const char *what = "bodies in a report";
    Film *film = array_new(1, sizeof *film, "report", status);
    if (!film || !(film->picks = array_new(count, sizeof *film->picks, what, status)) ||
        !(film->sample = array_new(count, sizeof *film->sample, what, status)) ||
        !(film->positions = array_new(count * COUNT_OF(film->frames), sizeof(Vec3), what, status)) ||
        !(film->finder = remnant_finder_new(count, context->gravity.eps2, pool, isa, status))) {
        film_free(film);
        return NULL;
    }
    film->context = *context;
    film->body_count = bodies->count;

    size_t dark = 0;
    for (size_t i = 0; i < bodies->count; i++)
        dark += bodies->items[i].dark;
    const size_t light = bodies->count - dark, light_picks = size_min(light, count - size_min(dark, DARK_SAMPLE));
    film->dark_count = count - light_picks;
    film->dark_mass = pick(film, bodies, true, dark, film->dark_count);
    film->light_mass = pick(film, bodies, false, light, light_picks);
    return film;
}

void film_free(Film *film)
{
    if (!film)
        return;
    remnant_finder_free(film->finder);
    free(film->picks);
    free(film->sample);
    free(film->positions);
    free(film);
}

bool film_wants(const Film *film, uint32_t step)
{
    if (!film || step > film->context.steps)
        return false;
    const uint64_t steps = film->context.steps, passed = (uint64_t)step * FILM_INTERVALS;
    return step == 0 || passed / steps != (passed - FILM_INTERVALS) / steps;
}

void film_record(Film *film, uint32_t step, const Body *bodies, Vec3 lmc)
{
    if (!film_wants(film, step))
        return;
    const double time = step * film->context.timestep;
    while (film->frame_count > 0 &&
           (film->frame_count == COUNT_OF(film->frames) || !(film->frames[film->frame_count - 1].time < time)))
        film->frame_count--;

    Vec3 *positions = film->positions + film->frame_count * film->count;
    for (size_t i = 0; i < film->count; i++) {
        positions[i] = film->sample[i].position = bodies[film->picks[i]].position;
        film->sample[i].velocity = bodies[film->picks[i]].velocity;
    }
    film->frames[film->frame_count++] = (FilmFrame){time, lmc, remnant_find(film->finder, film->sample)};
}

static void transfer_frame(Checkpoint *checkpoint, FilmFrame *frame, Vec3 *positions, size_t count)
{
    checkpoint_strided(checkpoint, "film frame", frame, sizeof *frame / sizeof(double), 1, sizeof *frame);
    checkpoint_strided(checkpoint, "film positions", positions, 3, count, sizeof *positions);
}

void film_checkpoint(Film *film, Checkpoint *checkpoint)
{
    size_t frames = film ? film->frame_count : 0, count = film ? film->count : 0;
    checkpoint_size(checkpoint, "film frames", &frames, FILM_INTERVALS + 1);
    checkpoint_size(checkpoint, "film sample", &count, FILM_SAMPLE);
    const bool kept = film && count == film->count;
    if (film)
        film->frame_count = kept ? frames : 0;

    FilmFrame spare_frame;
    Vec3 spare_positions[FILM_SAMPLE];
    for (size_t f = 0; f < frames; f++)
        transfer_frame(checkpoint, kept ? &film->frames[f] : &spare_frame,
                       kept ? film->positions + f * count : spare_positions, count);
}
