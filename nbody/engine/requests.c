#include "nbody/engine/requests.h"

#include <stdlib.h>

#include "common/base/array.h"

bool requests_hold(Requests *requests, Mover mover, size_t step, Status *status)
{
    for (unsigned i = 0; i < requests->outstanding; i++) {
        const unsigned slot = (requests->oldest + i) % ENGINE_MAX_REQUESTS;
        Request *request = &requests->slots[slot];
        if (request->is_held || request->step > step)
            continue;
        if (!request->bodies && !(request->bodies = array_new(requests->body_count, sizeof(Body), "bodies", status)))
            return false;
        if (!MOVER_CALL(mover, collect, slot, request->bodies, &request->state, status))
            return false;
        request->is_held = true;
    }
    return true;
}

void requests_free(Requests *requests)
{
    for (size_t i = 0; i < ENGINE_MAX_REQUESTS; i++)
        free(requests->slots[i].bodies);
}

void copy_phases(Body *to, const Body *from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        to[i].position = from[i].position;
        to[i].velocity = from[i].velocity;
    }
}
