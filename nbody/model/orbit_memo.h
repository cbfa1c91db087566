/* One reverse orbit with the LMC, kept for a search's other runs: it is a quarter of a small adaptive run, and is the
 * same for every seed. */
#ifndef NBODY_MODEL_ORBIT_MEMO_H
#define NBODY_MODEL_ORBIT_MEMO_H

#include "common/maths/digest.h"
#include "nbody/model/orbit.h"

/* Start with zeros. It keeps the last orbit that it is asked for until it is sealed. Any thread may use it then. */
typedef struct {
    bool is_sealed;
    Digest question;
    Phase dwarf;
    LmcTrack track;
} OrbitMemo;

/* As orbit_reverse_with_lmc. The memo may be NULL. */
bool orbit_memo_reverse(OrbitMemo *memo, const Galaxy *galaxy, const LmcOrbit *orbit, Phase *dwarf, LmcTrack *track,
                        Pulse pulse, Status *status);

void orbit_memo_free(OrbitMemo *memo);

#endif
