/* Requests to stop, from a signal or the BOINC client: the pulse that notices them, and how the process then ends. */
#include "common/base/system.h"
#include "common/driver/state.h"

enum { EXIT_ABORTED_BY_CLIENT = 194 };

/* Returns whether the task is suspended. */
static bool note_orders(Driver *driver)
{
    const ClientOrder order = driver->client ? driver->client->order() : CLIENT_RUN;
    const Stop stop = order == CLIENT_ABORT  ? STOP_ABORT
                      : order == CLIENT_QUIT ? STOP_QUIT
                      : system_stop_signal() ? STOP_SIGNAL
                                             : STOP_NONE;
    if (stop != STOP_NONE)
        atomic_compare_exchange_strong(&driver->stop, &(Stop){STOP_NONE}, stop);
    return driver->stop == STOP_NONE && order == CLIENT_SUSPEND;
}

void driver_obey(Driver *driver)
{
    if (system_take_report_signal() && driver->backend)
        backend_print_profile(driver->backend);
    while (note_orders(driver))
        system_sleep(0.1);
}

bool driver_is_stopping(const Driver *driver)
{
    return driver->stop != STOP_NONE;
}

bool driver_fail_as_stopped(Status *status)
{
    return fail_with(status, ERROR_STOPPED, "asked to stop");
}

static bool beat(void *context, Status *status)
{
    Driver *driver = context;
    driver_obey(driver);
    if (driver->stop == STOP_NONE)
        return true;
    if (driver->stop_time == 0)
        driver->stop_time = system_seconds();
    return (driver->stop != STOP_ABORT && system_seconds() - driver->stop_time < driver->grace_seconds) ||
           driver_fail_as_stopped(status);
}

Pulse driver_pulse(Driver *driver)
{
    return (Pulse){beat, driver};
}

int driver_stop_status(const Driver *driver)
{
    return driver->stop == STOP_ABORT ? EXIT_ABORTED_BY_CLIENT : driver->stop == STOP_QUIT ? 0 : EXIT_STOPPED;
}

static bool is_stopping(void *context)
{
    const Driver *driver = context;
    const ClientOrder order = driver->client ? driver->client->order() : CLIENT_RUN;
    return order == CLIENT_ABORT || order == CLIENT_QUIT || system_stop_signal();
}

static void give_up(void *context)
{
    Driver *driver = context;
    note_orders(driver);
    system_abandon(driver->last_words, system_stop_signal(), driver_stop_status(driver));
}

void driver_watch(Driver *driver)
{
    driver->watchdog = watchdog_start(is_stopping, give_up, driver);
    if (driver->watchdog)
        system_catch_stop_signals();
}

void driver_allow(Driver *driver, double seconds, const char *last_words)
{
    driver->last_words = last_words;
    watchdog_allow(driver->watchdog, seconds);
}
