#include "nbody/model/population.h"

#include "common/base/array.h"

static Vec3 third_turn(Vec3 axis, Vec3 across)
{
    return vec3_add(vec3_scale(-0.5, across), vec3_scale(0.5 * sqrt(3.0), vec3_cross(axis, across)));
}

/* In the plane of its orbit, so that three such have no mean position or velocity. A body at rest has no plane. */
static Phase turned(Phase phase)
{
    Vec3 axis = vec3_cross(phase.position, phase.velocity);
    if (vec3_length(axis) == 0.0)
        axis = vec3_cross(phase.position, vec3(0.0, 0.0, 1.0));
    const double length = vec3_length(axis);
    axis = vec3_scale(length > 0.0 ? 1.0 / length : 0.0, axis);
    return (Phase){third_turn(axis, phase.position), third_turn(axis, phase.velocity)};
}

bool population_fill(const Population *population, Bodies bodies, Random *random, Pulse pulse, Status *status)
{
    const size_t paired = bodies.count - (bodies.count % 2 ? size_min(bodies.count, 3) : 0);
    Phase phase = {0};
    for (size_t i = 0; i < bodies.count; i++) {
        if (population->quiet && i > paired)
            phase = turned(phase);
        else if (population->quiet && i % 2)
            phase = (Phase){vec3_scale(-1.0, phase.position), vec3_scale(-1.0, phase.velocity)};
        else
            phase = population->sample(population->model, population->component, random);
        bodies.items[i] = (Body){.position = phase.position,
                                 .velocity = phase.velocity,
                                 .mass = population->mass / (double)bodies.count,
                                 .dark = population->dark};
        if (!work_goes_on(pulse, i, status))
            return false;
    }
    return true;
}
