/* Threads and what they sleep on. threads_posix.c is the implementation. */
#ifndef COMMON_CPU_THREADS_H
#define COMMON_CPU_THREADS_H

#include <stdbool.h>

typedef struct Thread Thread;

/* NULL if the system has no more threads to give. The thread receives no signals. */
Thread *thread_start(void (*run)(void *argument), void *argument);
void thread_join(Thread *thread);
void thread_yield(void);
void thread_relax(void); /* a moment's pause in a loop that spins, without a system call */

/* The processors that this process may run on. */
unsigned thread_processors(void);

/* A mutex with one condition. */
typedef struct Monitor Monitor;

Monitor *monitor_new(void); /* NULL without memory */
void monitor_free(Monitor *monitor);
void monitor_enter(Monitor *monitor);
bool monitor_try_enter(Monitor *monitor);
void monitor_leave(Monitor *monitor);
void monitor_wait(Monitor *monitor);
void monitor_wait_for(Monitor *monitor, double seconds); /* or until it is woken */
void monitor_wake_all(Monitor *monitor);

#endif
