#include "common/fit/relay.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/system.h"
#include "common/cpu/threads.h"

#define TURN_SECONDS 0.1

struct Relay {
    void (*run)(void *context);
    void *context;
    Thread *thread;
    Monitor *monitor;
    bool runners_turn, cancelled, returned;
    double turn_ends;
};

static void pass_turn(Relay *relay, bool to_runner)
{
    relay->runners_turn = to_runner;
    monitor_wake_all(relay->monitor);
}

/* Called inside the monitor, which it leaves. */
static bool await_turn(Relay *relay)
{
    while (!relay->runners_turn && !relay->cancelled)
        monitor_wait(relay->monitor);
    const bool go_on = !relay->cancelled;
    monitor_leave(relay->monitor);
    return go_on;
}

static void run_thread(void *argument)
{
    Relay *relay = argument;

    monitor_enter(relay->monitor);
    if (await_turn(relay))
        relay->run(relay->context);
    monitor_enter(relay->monitor);
    relay->returned = true;
    pass_turn(relay, false);
    monitor_leave(relay->monitor);
}

Relay *relay_new(void (*run)(void *context), void *context, Status *status)
{
    Relay *relay = array_new(1, sizeof *relay, "searches", status);
    if (!relay)
        return NULL;
    *relay = (Relay){.run = run, .context = context, .monitor = monitor_new()};
    if (relay->monitor && (relay->thread = thread_start(run_thread, relay)))
        return relay;
    status_set(status, ERROR_INPUT, "cannot start a thread for the search");
    if (relay->monitor)
        monitor_free(relay->monitor);
    free(relay);
    return NULL;
}

bool relay_resume(Relay *relay)
{
    monitor_enter(relay->monitor);
    relay->turn_ends = system_seconds() + TURN_SECONDS;
    pass_turn(relay, !relay->returned);
    while (relay->runners_turn)
        monitor_wait(relay->monitor);
    const bool running = !relay->returned;
    monitor_leave(relay->monitor);
    return running;
}

void relay_free(Relay *relay)
{
    if (!relay)
        return;
    monitor_enter(relay->monitor);
    relay->cancelled = true;
    monitor_wake_all(relay->monitor);
    monitor_leave(relay->monitor);
    thread_join(relay->thread);
    monitor_free(relay->monitor);
    free(relay);
}

bool relay_yield(Relay *relay)
{
    monitor_enter(relay->monitor);
    pass_turn(relay, false);
    return await_turn(relay);
}

bool relay_breathe(Relay *relay)
{
    const double now = system_seconds();
    monitor_enter(relay->monitor);
    if (relay->runners_turn && now > relay->turn_ends)
        pass_turn(relay, false);
    return await_turn(relay);
}
