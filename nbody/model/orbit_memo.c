#include "nbody/model/orbit_memo.h"

#include <stdlib.h>

#include "common/base/array.h"

static Digest question_of(const Field *field, const LmcOrbit *orbit)
{
    const Lmc *lmc = &orbit->lmc;
    const double numbers[] = {orbit->back,      orbit->forward, orbit->step,
                              lmc->coulomb_log, lmc->friction,  (double)lmc->rules};
    Digest digest = {0};
    for (const Component *part = field->potential.parts; part < field->potential.parts + field->potential.count;
         part++) {
        digest_integer(&digest, (uint64_t)(part->kind - component_kinds));
        digest_bytes(&digest, part->value, sizeof part->value);
    }
    digest_bytes(&digest, numbers, sizeof numbers);
    digest_bytes(&digest, &lmc->profile, sizeof lmc->profile);
    digest_bytes(&digest, &orbit->dwarf, sizeof orbit->dwarf);
    digest_bytes(&digest, &orbit->cloud, sizeof orbit->cloud);
    return digest;
}

static bool copy_track(LmcTrack *to, const LmcTrack *from, Status *status)
{
    *to = *from;
    to->frames = array_new(from->frame_count, sizeof(Vec3), "frame terms", status);
    if (to->frames)
        memcpy(to->frames, from->frames, from->frame_count * sizeof(Vec3));
    return to->frames != NULL;
}

bool orbit_memo_reverse(OrbitMemo *memo, const Galaxy *galaxy, const LmcOrbit *orbit, Phase *dwarf, LmcTrack *track,
                        Pulse pulse, Status *status)
{
    if (!memo || !galaxy->field)
        return orbit_reverse_with_lmc(galaxy, orbit, dwarf, track, pulse, status);
    const Digest question = question_of(galaxy->field, orbit);
    if (memo->track.frames && memo->question.value == question.value) {
        *dwarf = memo->dwarf;
        return copy_track(track, &memo->track, status);
    }
    if (!orbit_reverse_with_lmc(galaxy, orbit, dwarf, track, pulse, status))
        return false;
    if (!memo->is_sealed) {
        orbit_memo_free(memo);
        *memo = (OrbitMemo){.question = question, .dwarf = *dwarf};
        copy_track(&memo->track, track, &(Status){0}); /* without memory it stays empty */
    }
    return true;
}

void orbit_memo_free(OrbitMemo *memo)
{
    free(memo->track.frames);
    *memo = (OrbitMemo){0};
}
