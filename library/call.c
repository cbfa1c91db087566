#include "library/call.h"

#include <stdio.h>

#include "common/base/system.h"
#include "common/maths/maths.h"

#define PROGRESS_SECONDS 0.05

static _Thread_local char last_error[sizeof((Status *)NULL)->message];
static _Thread_local const Caller *calling; /* whose call this thread has made; NULL on the library's own threads */

const char *hs_version(void)
{
    return HALOSTREAM_VERSION;
}

const char *hs_last_error(void)
{
    return last_error;
}

static void pass_on(void *context, LogLevel level, const char *text)
{
    Caller *caller = context;
    if (!caller->callbacks.message)
        return;
    monitor_enter(caller->monitor);
    caller->callbacks.message(caller->callbacks.user, level != LOG_NOTE, text);
    maths_restore_arithmetic();
    monitor_leave(caller->monitor);
}

bool caller_init(Caller *caller, const hs_callbacks *callbacks, Status *status)
{
    *caller = (Caller){.sink = {pass_on, caller}, .monitor = monitor_new()};
    if (callbacks)
        caller->callbacks = *callbacks;
    return caller->monitor || fail_with(status, ERROR_HOST, "not enough memory for a model");
}

void caller_free(Caller *caller)
{
    monitor_free(caller->monitor);
}

static bool beat(void *context, Status *status)
{
    Caller *caller = context;
    if (calling == caller && caller->callbacks.progress && !caller->is_cancelled &&
        system_seconds() >= caller->next_progress) {
        caller->is_cancelled = caller->callbacks.progress(caller->callbacks.user, caller->fraction) != 0;
        caller->next_progress = system_seconds() + PROGRESS_SECONDS;
        maths_restore_arithmetic();
    }
    return !caller->is_cancelled || fail_with(status, ERROR_STOPPED, "the call was cancelled");
}

Pulse caller_pulse(Caller *caller)
{
    return (Pulse){beat, caller};
}

void call_enter(Call *call, Caller *caller)
{
    call->status = (Status){0};
    fegetenv(&call->environment);
    maths_restore_arithmetic();
    call->locale = system_plain_locale();
    call->sink = log_redirect(caller ? &caller->sink : &log_nowhere);
    call->outer = calling;
    calling = caller;
    if (!caller)
        return;
    caller->is_cancelled = false;
    caller->fraction = 0;
    caller->next_progress = system_seconds() + PROGRESS_SECONDS;
}

hs_status call_leave(Call *call, bool ok)
{
    static const hs_status statuses[] = {
        [ERROR_INPUT] = HS_ERROR_INPUT,   [ERROR_POINT] = HS_ERROR_POINT,    [ERROR_HOST] = HS_ERROR_HOST,
        [ERROR_DEVICE] = HS_ERROR_DEVICE, [ERROR_TAINTED] = HS_ERROR_DEVICE, [ERROR_STOPPED] = HS_CANCELLED,
        [ERROR_MISMATCH] = HS_ERROR_INPUT};
    calling = call->outer;
    log_redirect(call->sink);
    system_restore_locale(call->locale);
    fesetenv(&call->environment);
    if (!ok)
        snprintf(last_error, sizeof last_error, "%s", call->status.message);
    return ok ? HS_OK : statuses[call->status.kind];
}

hs_status call_refuse(const char *message)
{
    snprintf(last_error, sizeof last_error, "%s", message);
    return HS_ERROR_INPUT;
}
