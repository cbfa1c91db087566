#include "common/driver/watchdog.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "common/base/system.h"
#include "common/cpu/threads.h"

#define LOOK_SECONDS 0.1

/* Beyond what is allowed, so that work which beats the pulse gets there first. */
#define SLACK_SECONDS 0.2

struct Watchdog {
    bool (*is_stopping)(void *context);
    void (*give_up)(void *context);
    void *context;
    Monitor *monitor;
    Thread *thread;
    bool ended;
    _Atomic double allowed;
    atomic_uint phase;
};

static void watch(void *argument)
{
    Watchdog *watchdog = argument;
    unsigned phase = 0;
    double since = 0;

    monitor_enter(watchdog->monitor);
    while (!watchdog->ended) {
        const double now = system_seconds();
        if (!watchdog->is_stopping(watchdog->context)) {
            since = 0;
        } else if (since == 0 || phase != watchdog->phase) {
            since = now;
            phase = watchdog->phase;
        } else if (now - since > watchdog->allowed + SLACK_SECONDS && phase == watchdog->phase) {
            watchdog->give_up(watchdog->context);
        }
        monitor_wait_for(watchdog->monitor, LOOK_SECONDS);
    }
    monitor_leave(watchdog->monitor);
}

Watchdog *watchdog_start(bool (*is_stopping)(void *context), void (*give_up)(void *context), void *context)
{
    Watchdog *watchdog = malloc(sizeof *watchdog);
    if (!watchdog)
        return NULL;
    *watchdog = (Watchdog){is_stopping, give_up, context, .monitor = monitor_new()};
    if (watchdog->monitor && (watchdog->thread = thread_start(watch, watchdog)) != NULL)
        return watchdog;
    monitor_free(watchdog->monitor);
    free(watchdog);
    return NULL;
}

void watchdog_end(Watchdog *watchdog)
{
    if (!watchdog)
        return;
    monitor_enter(watchdog->monitor);
    watchdog->ended = true;
    monitor_wake_all(watchdog->monitor);
    monitor_leave(watchdog->monitor);
    thread_join(watchdog->thread);
    monitor_free(watchdog->monitor);
    free(watchdog);
}

void watchdog_allow(Watchdog *watchdog, double seconds)
{
    if (!watchdog)
        return;
    watchdog->phase++;
    watchdog->allowed = seconds;
}
