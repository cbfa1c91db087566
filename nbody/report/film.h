/* Frames of a run, for its report: where a sample of the bodies is, and how much of the dwarf still holds together.
 * Recording only reads the bodies, and its cost does not grow with their number. */
#ifndef NBODY_REPORT_FILM_H
#define NBODY_REPORT_FILM_H

#include "common/checkpoint/checkpoint.h"
#include "nbody/report/remnant.h"
#include "nbody/workunit/context.h"

enum { FILM_INTERVALS = 60, FILM_SAMPLE = 3000 };

typedef struct {
    double time;
    Vec3 lmc;
    Remnant remnant;
} FilmFrame;

typedef struct {
    Context context;
    size_t body_count;
    size_t dark_count, count;     /* of the sample, whose dark bodies come first */
    double light_mass, dark_mass; /* of all bodies */
    uint32_t *picks;              /* the sample's places among them */
    Body *sample;                 /* with masses scaled up to stand for all */
    RemnantFinder *finder;

    size_t frame_count;
    FilmFrame frames[FILM_INTERVALS + 1];
    Vec3 *positions; /* `count` for each frame */
} Film;

/* It notes the bodies' number, masses and which are dark. NULL on failure. */
Film *film_new(const Context *context, const Bodies *bodies, Pool *pool, Isa isa, Status *status);

/* In all that follows the film may be NULL, for a run that has no report. */
void film_free(Film *film);

/* Whether the state after so many steps is a frame. The first and the last state always are. */
bool film_wants(const Film *film, uint32_t step);

/* Does nothing for a step that is not wanted. Going back to an earlier step drops the frames from there on. */
void film_record(Film *film, uint32_t step, const Body *bodies, Vec3 lmc);

/* Saves or restores the frames. A run may resume with a report where it had none, or the other way round. */
void film_checkpoint(Film *film, Checkpoint *checkpoint);

#endif
