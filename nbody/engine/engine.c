#include "nbody/engine/engine.h"

bool engine_read(Engine *engine, Body *bodies, EngineState *state, Status *status)
{
    return engine_request(engine, status) && engine_collect(engine, bodies, state, status);
}
