/* A pool of threads for parallel loops. Which thread takes which task is left to chance, so a task's result
 * must depend on its range alone. Idle threads sleep. */
#ifndef COMMON_CPU_POOL_H
#define COMMON_CPU_POOL_H

#include <stddef.h>

#include "common/base/status.h"

enum { POOL_MAX_THREADS = 1024 };

typedef struct Pool Pool;

/* Does items first to end - 1. `worker`, below pool_threads, picks scratch space that no other task is using. */
typedef void PoolTask(void *context, size_t first, size_t end, unsigned worker);

/* The caller counts as one of the threads; 0 asks for one for each processor. NULL on failure. */
Pool *pool_new(unsigned threads, Status *status);
void pool_free(Pool *pool);

/* Wherever a pool is taken, NULL stands for the calling thread alone. */
unsigned pool_threads(const Pool *pool);

/* Cuts `count` items into tasks of `grain` (the last may be shorter), and returns when all are done.
 * Calls on one pool must not overlap or nest. */
void pool_for(Pool *pool, size_t count, size_t grain, PoolTask *task, void *context);

#endif
