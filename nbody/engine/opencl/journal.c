#include "nbody/engine/opencl/journal.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "kernels/nbody/readback.h"

Journal *journal_new(size_t count, Status *status)
{
    Journal *journal = array_new(1, sizeof *journal, "journal", status);
    if (!journal)
        return NULL;
    journal->bodies = array_new(count, sizeof *journal->bodies, "bodies", status);
    if (journal->bodies)
        return journal;
    free(journal);
    return NULL;
}

void journal_free(Journal *journal)
{
    if (journal)
        free(journal->bodies);
    free(journal);
}

void journal_restart(Journal *journal, const Body *bodies, size_t count, EngineState state, Surroundings now)
{
    memcpy(journal->bodies, bodies, count * sizeof *bodies);
    memset(journal->deliveries, 0, sizeof journal->deliveries);
    journal->state = state;
    journal->now = now;
    journal->step_count = 0;
}

Surroundings journal_surroundings(const Journal *journal)
{
    return journal->step_count ? journal->steps[journal->step_count - 1].after : journal->now;
}

uint32_t journal_checksum(const Body *bodies, size_t count)
{
    uint32_t checksum = 0;
    for (uint32_t i = 0; i < count; i++)
        checksum += phase_checksum((PhasePoint){bodies[i].position, bodies[i].velocity}, i);
    return checksum;
}
