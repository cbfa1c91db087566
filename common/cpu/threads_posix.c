#define _GNU_SOURCE
#include "common/cpu/threads.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "common/base/log.h"
#include "common/base/system.h"

struct Thread {
    pthread_t handle;
    void (*run)(void *argument);
    void *argument;
    const LogSink *sink;
};

struct Monitor {
    pthread_mutex_t mutex;
    pthread_cond_t condition;
};

/* An OpenCL driver may give the thread that loads it another signal stack, which ASan would then try to unmap. */
static void *thread_main(void *argument)
{
    Thread *thread = argument;
    stack_t signal_stack;
    sigaltstack(NULL, &signal_stack);
    log_redirect(thread->sink);
    void *locale = system_plain_locale(); /* a program that uses the library may have set another */
    thread->run(thread->argument);
    system_restore_locale(locale);
    sigaltstack(&signal_stack, NULL);
    return NULL;
}

Thread *thread_start(void (*run)(void *argument), void *argument)
{
    Thread *thread = malloc(sizeof *thread);
    if (!thread)
        return NULL;
    *thread = (Thread){.run = run, .argument = argument, .sink = log_sink()};

    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    const int error = pthread_create(&thread->handle, NULL, thread_main, thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error) {
        free(thread);
        return NULL;
    }
    return thread;
}

void thread_join(Thread *thread)
{
    pthread_join(thread->handle, NULL);
    free(thread);
}

void thread_yield(void)
{
    sched_yield();
}

void thread_relax(void)
{
    enum { PAUSES = 20 };
    for (int i = 0; i < PAUSES; i++)
#if defined(__x86_64__)
        __asm__ volatile("pause");
#else
        __asm__ volatile("yield");
#endif
}

unsigned thread_processors(void)
{
    cpu_set_t allowed;
    const long count =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (unsigned)count : 1;
}

Monitor *monitor_new(void)
{
    Monitor *monitor = malloc(sizeof *monitor);
    if (monitor)
        *monitor = (Monitor){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    return monitor;
}

void monitor_free(Monitor *monitor)
{
    if (!monitor)
        return;
    pthread_cond_destroy(&monitor->condition);
    pthread_mutex_destroy(&monitor->mutex);
    free(monitor);
}

void monitor_enter(Monitor *monitor)
{
    pthread_mutex_lock(&monitor->mutex);
}

bool monitor_try_enter(Monitor *monitor)
{
    return pthread_mutex_trylock(&monitor->mutex) == 0;
}

void monitor_leave(Monitor *monitor)
{
    pthread_mutex_unlock(&monitor->mutex);
}

void monitor_wait(Monitor *monitor)
{
    pthread_cond_wait(&monitor->condition, &monitor->mutex);
}

void monitor_wait_for(Monitor *monitor, double seconds)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    const long long nanoseconds = until.tv_nsec + (long long)(1e9 * seconds);
    until = (struct timespec){until.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    pthread_cond_clockwait(&monitor->condition, &monitor->mutex, CLOCK_MONOTONIC, &until);
}

void monitor_wake_all(Monitor *monitor)
{
    pthread_cond_broadcast(&monitor->condition);
}
