/* NLopt keeps the loop to itself, while a job must come in short pieces. So a search runs on a thread of its own, and
 * takes turns with its owner: what they share needs no lock. */
#ifndef COMMON_FIT_RELAY_H
#define COMMON_FIT_RELAY_H

#include "common/base/status.h"

typedef struct Relay Relay;

/* The runner waits for its first turn. NULL on failure. */
Relay *relay_new(void (*run)(void *context), void *context, Status *status);

/* Gives the runner a turn. False once it has returned. */
bool relay_resume(Relay *relay);

/* Makes the runner's calls fail, and waits for it to return. */
void relay_free(Relay *relay);

/* The runner ends its turn, and waits for the next. If this is false, it must return. */
bool relay_yield(Relay *relay);

/* The same, but only once the turn has grown long. Threads that work for the runner may call it too; while they do,
 * they must leave alone what the runner shares with its owner. */
bool relay_breathe(Relay *relay);

#endif
