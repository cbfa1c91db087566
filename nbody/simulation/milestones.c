#include "nbody/simulation/milestones.h"

#include <inttypes.h>

#include "common/base/array.h"
#include "common/maths/maths.h"

enum { PARTS = 8 };

/* One to one in each argument, so that a change in a single word always shows. */
static uint64_t fold(uint64_t sum, uint64_t word)
{
    sum = (sum ^ word) * 0x9e3779b97f4a7c15;
    return sum ^ sum >> 32;
}

/* Each body has a chain of its own, which lets the processor work on several at once. */
void digest_bodies(Digest *digest, const Bodies *bodies)
{
    uint64_t total = 0;
    for (size_t i = 0; i < bodies->count; i++) {
        const Body *body = &bodies->items[i];
        const Vec3 x = body->position, v = body->velocity;
        const double values[] = {x.x, x.y, x.z, v.x, v.y, v.z, body->mass};
        uint64_t sum = fold(i + 1, (uint64_t)(uint32_t)body->id << 32 | (uint64_t)body->dark << 31);
        for (size_t k = 0; k < COUNT_OF(values); k++)
            sum = fold(sum, double_bits(maths_canonical(values[k])));
        total += sum;
    }
    digest_integer(digest, total);
}

bool milestone_is_at(uint64_t pass, uint64_t step, uint64_t steps)
{
    if (pass > 0)
        return step == steps;
    return step <= 1 || step == 10 || step == 100 || step * PARTS / steps != (step - 1) * PARTS / steps;
}

void milestones_add(Milestones *milestones, uint64_t pass, uint64_t step, const Bodies *bodies)
{
    if (milestones->count == MILESTONES_MAX)
        return;
    Digest digest = {0};
    digest_bodies(&digest, bodies);

    const size_t i = milestones->count++;
    milestones->passes[i] = pass;
    milestones->steps[i] = step;
    milestones->digests[i] = digest.value;
}

void milestones_transfer(Milestones *milestones, Checkpoint *checkpoint)
{
    checkpoint_size(checkpoint, "milestones", &milestones->count, MILESTONES_MAX);
    checkpoint_integers(checkpoint, "milestone_passes", milestones->passes, milestones->count);
    checkpoint_integers(checkpoint, "milestone_steps", milestones->steps, milestones->count);
    checkpoint_integers(checkpoint, "milestone_digests", milestones->digests, milestones->count);
}

bool milestones_record(const Milestones *milestones, Result *result, Status *status)
{
    for (size_t i = 0; i < milestones->count; i++) {
        char label[64];
        if (milestones->passes[i] == 0)
            snprintf(label, sizeof label, "step %" PRIu64, milestones->steps[i]);
        else
            snprintf(label, sizeof label, "the end of pass %" PRIu64, milestones->passes[i] + 1);
        if (!result_add_milestone(result, label, (Digest){milestones->digests[i]}, status))
            return false;
    }
    return true;
}
