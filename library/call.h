/* What surrounds every call into the library: its arithmetic, locale, messages, progress and failure. */
#ifndef LIBRARY_CALL_H
#define LIBRARY_CALL_H

#include <fenv.h>
#include <stdatomic.h>

#include "common/base/log.h"
#include "common/base/pulse.h"
#include "common/cpu/threads.h"
#include "library/halostream.h"

/* A model's line to its user. The model's threads keep pointers to it. */
typedef struct {
    hs_callbacks callbacks;
    LogSink sink;
    Monitor *monitor; /* held while a message is passed on */
    atomic_bool is_cancelled;
    double fraction, next_progress; /* the calling thread's alone */
} Caller;

bool caller_init(Caller *caller, const hs_callbacks *callbacks, Status *status);
void caller_free(Caller *caller);
Pulse caller_pulse(Caller *caller);

typedef struct {
    Status status;
    fenv_t environment;
    void *locale;
    const LogSink *sink;
    const Caller *outer;
} Call;

/* `caller` may be NULL for none. Every call ends with call_leave, which returns its status. */
void call_enter(Call *call, Caller *caller);
hs_status call_leave(Call *call, bool ok);

/* For a call that cannot even begin. */
hs_status call_refuse(const char *message);

#endif
