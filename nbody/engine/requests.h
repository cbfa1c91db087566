/* The copies of the bodies that have been asked for, and not yet collected. */
#ifndef NBODY_ENGINE_REQUESTS_H
#define NBODY_ENGINE_REQUESTS_H

#include "nbody/engine/mover.h"

typedef struct {
    size_t step;  /* of the journal, while on a device */
    bool is_held; /* the answer is here, and no longer with the mover */
    Body *bodies;
    EngineState state;
} Request;

/* A ring. Each request's place in it is its slot. */
typedef struct {
    size_t body_count;
    Request slots[ENGINE_MAX_REQUESTS];
    unsigned oldest, outstanding;
} Requests;

/* Takes from the mover its answers to the requests made up to that step of the journal. */
bool requests_hold(Requests *requests, Mover mover, size_t step, Status *status);
void requests_free(Requests *requests);

void copy_phases(Body *to, const Body *from, size_t count);

#endif
