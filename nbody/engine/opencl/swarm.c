#include "nbody/engine/opencl/swarm.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/base/system.h"
#include "nbody/engine/opencl/import.h"
#include "nbody/engine/opencl/sample.h"

struct DeviceSwarm {
    DeviceMover *mover;
    const EngineSetup *setup;
    Processors on;
    DeviceParts parts;
    Device *device;
    size_t length, groups; /* of a column; of `sound` */
    DeviceKernel *fly, *sound, *read_state;
    DeviceBuffer *columns, *sounded, *sounding, *state;
    DeviceTicket *sounding_ticket, *state_ticket;

    /* The self kick waits, so that the next flight's first launch can make it. */
    bool owes_kick;
    double self_kick;

    uint32_t doublings, checksum; /* as last read */
    bool pull_failed;
    double omega2;
    uint32_t sample_bodies[SOUNDED_BODIES];
    Swarm sample;
};

#define SWARM(USE, swarm) USE((swarm)->columns), ARG_UINT((swarm)->length), ARG_IN((swarm)->parts.pulls)

static bool make_room(DeviceSwarm *swarm, Status *status)
{
    Device *device = swarm->device;
    const size_t sounding = sizeof(Sounding) + swarm->groups * sizeof(GroupPeak);
    const size_t state = sizeof(StateHeader) + swarm->setup->count * sizeof(PhasePoint);
    return (swarm->columns =
                device_buffer_new(device, "swarm", swarm->length, SWARM_COLUMNS * sizeof(double), status)) &&
           (swarm->sounded = device_buffer_new(device, "sounded bodies", SOUNDED_BODIES, sizeof(uint32_t), status)) &&
           (swarm->sounding = device_buffer_new(device, "sounding", 1, sounding, status)) &&
           (swarm->state = device_buffer_new(device, "state", 1, state, status)) &&
           (swarm->sounding_ticket = device_ticket_new(device, "sounding read back", sounding, status)) &&
           (swarm->state_ticket = device_ticket_new(device, "bodies read back", state, status));
}

DeviceSwarm *device_swarm_new(DeviceMover *mover, const EngineSetup *setup, Processors on, Status *status)
{
    DeviceSwarm *swarm = array_new(1, sizeof *swarm, "engine", status);
    if (!swarm)
        return NULL;
    DeviceProgram *program = device_mover_parts(mover).program;
    *swarm =
        (DeviceSwarm){.mover = mover,
                      .setup = setup,
                      .on = on,
                      .device = device_of_program(program),
                      .length = pieces_of(setup->count, SWARM_PADDING) * SWARM_PADDING,
                      .groups = pieces_of(size_max(setup->count, SOUNDED_BODIES), device_program_group_size(program))};
    if ((swarm->fly = device_kernel(program, "fly", status)) &&
        (swarm->sound = device_kernel(program, "sound", status)) &&
        (swarm->read_state = device_kernel(program, "read_state", status)) && make_room(swarm, status) &&
        swarm_allocate(&swarm->sample, SOUNDED_BODIES, status))
        return swarm;
    device_swarm_free(swarm);
    return NULL;
}

void device_swarm_free(DeviceSwarm *swarm)
{
    if (!swarm)
        return;
    device_ticket_free(swarm->sounding_ticket);
    device_ticket_free(swarm->state_ticket);
    device_buffer_free(swarm->columns);
    device_buffer_free(swarm->sounded);
    device_buffer_free(swarm->sounding);
    device_buffer_free(swarm->state);
    swarm_free(&swarm->sample);
    free(swarm);
}

/* Reads the buffer again, a piece at a time, since no checksum guards a whole swarm on its way. */
static bool holds(DeviceSwarm *swarm, DeviceBuffer *buffer, const void *bytes, Status *status)
{
    void *room = device_ticket_memory(swarm->state_ticket);
    const size_t size = device_buffer_size(buffer), most = device_buffer_size(swarm->state);
    for (size_t done = 0; done < size; done += most) {
        const size_t piece = size_min(most, size - done);
        if (!device_read_later(swarm->state_ticket, 0, buffer, done, piece, status) ||
            !device_ticket_wait(swarm->state_ticket, status))
            return false;
        if (memcmp(room, (const char *)bytes + done, piece) != 0)
            return fail(status, "wrong answer: the bodies were damaged on their way");
    }
    return true;
}

static bool send(DeviceSwarm *swarm, DeviceBuffer *buffer, const void *from, Status *status)
{
    return device_write(buffer, 0, device_buffer_size(buffer), from, status) && holds(swarm, buffer, from, status);
}

static bool fetch(DeviceSwarm *swarm, DeviceBuffer *buffer, void *to, Status *status)
{
    return device_read(buffer, 0, device_buffer_size(buffer), to, status) && holds(swarm, buffer, to, status);
}

bool device_swarm_load(DeviceSwarm *swarm, const Swarm *from, const uint32_t *sample, Status *status)
{
    swarm->parts = device_mover_parts(swarm->mover);
    swarm->owes_kick = swarm->pull_failed = false;
    swarm->doublings = swarm->checksum = 0;
    memcpy(swarm->sample_bodies, sample, sizeof swarm->sample_bodies);
    swarm_pick(&swarm->sample, from, sample);
    return send(swarm, swarm->columns, from->at.x, status) && send(swarm, swarm->parts.pulls, from->pulls, status) &&
           device_write(swarm->sounded, 0, sizeof swarm->sample_bodies, sample, status) &&
           device_fill(swarm->state, 0, sizeof(StateHeader), 0, status);
}

static bool launch_leg(DeviceSwarm *swarm, const Hop *hops, size_t count, bool leaves_places, Status *status)
{
    const DeviceParts *parts = &swarm->parts;
    Leg leg = {.lmc = swarm->setup->lmc,
               .self_kick = swarm->self_kick,
               .base_side = parts->base_side,
               .count = (uint32_t)swarm->setup->count,
               .hop_count = (uint32_t)count,
               .doublings = swarm->doublings,
               .owes_kick = swarm->owes_kick,
               .has_field = swarm->setup->field != NULL,
               .has_tree = parts->has_tree,
               .leaves_places = leaves_places};
    for (size_t i = 0; i < count; i++)
        leg.hops[i] = hops[i];
    swarm->owes_kick = false;
    return DEVICE_LAUNCH_SLICED(swarm->fly, leg.count, 0, status, SWARM(ARG_IN_OUT, swarm), ARG_IN_OUT(parts->places),
                                ARG_IN_OUT(parts->readback), ARG_IN(parts->field_model), ARG_IN(parts->field_tables),
                                ARG_VALUE(leg));
}

bool device_swarm_fly(DeviceSwarm *swarm, const Flight *flight, Status *status)
{
    if (!swarm_fly(&swarm->sample, flight, swarm->setup, swarm->on.isa, NULL, status))
        return false;
    device_take_turn(swarm->device);
    bool ok = flight->count > 0 || !flight->leaves_places || launch_leg(swarm, NULL, 0, true, status);
    for (size_t first = 0; ok && first < flight->count; first += LEG_HOPS) {
        const size_t count = size_min(LEG_HOPS, flight->count - first);
        ok = launch_leg(swarm, flight->hops + first, count, flight->leaves_places && first + count == flight->count,
                        status);
    }
    if (ok && flight->leaves_places)
        return true; /* the evaluation goes on with this turn */
    device_end_turn(swarm->device);
    return ok && device_pace(swarm->device, status);
}

void device_swarm_kick(DeviceSwarm *swarm, double time)
{
    swarm->owes_kick = true;
    swarm->self_kick = time;
    swarm_kick(&swarm->sample, time, NULL);
}

static bool pay_kick(DeviceSwarm *swarm, Status *status)
{
    return !swarm->owes_kick || launch_leg(swarm, NULL, 0, false, status);
}

static bool fail_astray(const DeviceSwarm *swarm, size_t sampled, Status *status)
{
    return fail(status, "wrong answer: body %u is not where the CPU has it", swarm->sample_bodies[sampled] + 1);
}

static const void *receive(DeviceTicket *ticket, DeviceBuffer *buffer, Status *status)
{
    return device_read_later(ticket, 0, buffer, 0, device_buffer_size(buffer), status)
               ? device_ticket_wait(ticket, status)
               : NULL;
}

bool device_swarm_read(DeviceSwarm *swarm, Reading reading, Body *bodies, Status *status)
{
    const size_t count = swarm->setup->count;
    device_take_turn(swarm->device);
    const bool launched =
        pay_kick(swarm, status) && DEVICE_LAUNCH(swarm->read_state, count, 0, status, SWARM(ARG_IN, swarm),
                                                 ARG_IN_OUT(swarm->state), ARG_VALUE(reading), ARG_UINT(count));
    const StateHeader *header = launched ? receive(swarm->state_ticket, swarm->state, status) : NULL;
    device_end_turn(swarm->device);
    if (!header)
        return false;
    const double mark = system_seconds();
    swarm->checksum += import_phases(bodies, (const PhasePoint *)(header + 1), count, swarm->on.pool);
    profile_phase(swarm->on.profile, "reading states", mark);
    if (swarm->checksum != header->checksum)
        return fail(status, "wrong answer: the bodies were damaged on their way back");
    for (size_t i = 0; i < SOUNDED_BODIES; i++) {
        const PhasePoint right = flier_read(swarm_flier(&swarm->sample, i), reading);
        const Body *given = &bodies[swarm->sample_bodies[i]];
        if (!same_vector(given->position, right.position) || !same_vector(given->velocity, right.velocity))
            return fail_astray(swarm, i, status);
    }
    return true;
}

static bool same_motion(Flier a, Flier b)
{
    return same_vector(a.at, b.at) && same_vector(a.velocity, b.velocity) && same_vector(a.outside, b.outside);
}

static bool take_sounding(DeviceSwarm *swarm, const Sounding *sounding, Status *status)
{
    const GroupPeak *peaks = (const GroupPeak *)(sounding + 1);
    swarm->doublings = sounding->readback.doublings;
    swarm->omega2 = 0.0;
    for (const GroupPeak *peak = peaks; peak < peaks + swarm->groups; peak++) {
        if (peak->complement != ~double_bits(peak->omega2))
            return fail(status, "wrong answer: the forces were damaged on their way back");
        swarm->omega2 = fmax(swarm->omega2, peak->omega2);
    }
    for (size_t i = 0; i < SOUNDED_BODIES; i++) {
        if (!same_motion(sounding->fliers[i], swarm_flier(&swarm->sample, i)))
            return fail_astray(swarm, i, status);
        swarm->sample.pulls[i].acceleration = sounding->fliers[i].pull;
    }
    return true;
}

bool device_swarm_pull(DeviceSwarm *swarm, EngineState *state, Status *status)
{
    const size_t count = swarm->setup->count;
    const bool launched =
        device_mover_launch_pulls(swarm->mover, status) &&
        DEVICE_LAUNCH(swarm->sound, size_max(count, SOUNDED_BODIES), 0, status, SWARM(ARG_IN, swarm),
                      ARG_IN(swarm->sounded), ARG_IN(swarm->parts.readback), ARG_OUT(swarm->sounding), ARG_UINT(count));
    const Sounding *sounding = launched ? receive(swarm->sounding_ticket, swarm->sounding, status) : NULL;
    device_end_turn(swarm->device);
    swarm->pull_failed = !sounding || !take_sounding(swarm, sounding, status) ||
                         !device_mover_judge(swarm->mover, &sounding->readback, state, status);
    return !swarm->pull_failed && device_pace(swarm->device, status);
}

double device_swarm_largest_omega2(const DeviceSwarm *swarm)
{
    return swarm->omega2;
}

const Swarm *device_swarm_sample(const DeviceSwarm *swarm)
{
    return &swarm->sample;
}

bool device_swarm_fetch(DeviceSwarm *swarm, const Swarm *to, Status *status)
{
    if (!pay_kick(swarm, status) || !fetch(swarm, swarm->columns, to->at.x, status) ||
        !fetch(swarm, swarm->parts.pulls, to->pulls, status))
        return false;
    for (size_t i = 0; i < SOUNDED_BODIES; i++)
        if (!same_motion(swarm_flier(to, swarm->sample_bodies[i]), swarm_flier(&swarm->sample, i)))
            return fail_astray(swarm, i, status);
    return true;
}

static bool fetch_positions(DeviceSwarm *swarm, Point *places, Status *status)
{
    const size_t length = swarm->length;
    double *x = array_new(3 * length, sizeof *x, "bodies", status);
    const bool ok = x && device_read(swarm->columns, 0, 3 * length * sizeof *x, x, status);
    for (size_t i = 0; ok && i < swarm->setup->count; i++)
        places[i].at = vec3(x[i], x[length + i], x[2 * length + i]);
    free(x);
    return ok;
}

bool device_swarm_fetch_evaluation(DeviceSwarm *swarm, Point *places, Pull *pulls, Status *status)
{
    const size_t count = swarm->setup->count;
    if (swarm->pull_failed)
        return fetch_positions(swarm, places, status);
    const Point *given =
        device_read_later(swarm->state_ticket, 0, swarm->parts.places, 0, count * sizeof *places, status)
            ? device_ticket_wait(swarm->state_ticket, status)
            : NULL;
    for (size_t i = 0; given && i < count; i++)
        places[i].at = given[i].at; /* the masses stay the host's own, and so are checked too */
    return given && device_read(swarm->parts.pulls, 0, count * sizeof *pulls, pulls, status);
}
