#include "common/cpu/pool.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "common/base/array.h"
#include "common/cpu/threads.h"

/* Loops follow one another within microseconds, and waking a sleeper costs tens. So a thread looks this many times
 * before it sleeps, offering its processor to others between looks. */
enum { LOOKS_BEFORE_SLEEP = 200 };

typedef struct {
    Pool *pool;
    Thread *thread;
    unsigned index;
} Worker;

struct Pool {
    Monitor *monitor;
    Worker *workers; /* the first is the caller */
    unsigned threads;
    atomic_bool closing;
    atomic_int sleepers;

    /* The loop in hand. Only a thread that holds one of its tasks reads these four. */
    PoolTask *task;
    void *context;
    size_t count, grain;
    atomic_size_t unclaimed, unfinished;
};

static bool has_work(Pool *pool)
{
    return pool->unclaimed > 0 || pool->closing;
}

static bool is_finished(Pool *pool)
{
    return pool->unfinished == 0;
}

static void wait_until(Pool *pool, bool (*ready)(Pool *))
{
    for (int look = 0; look < LOOKS_BEFORE_SLEEP; look++) {
        if (ready(pool))
            return;
        thread_yield();
    }
    monitor_enter(pool->monitor);
    pool->sleepers++;
    while (!ready(pool))
        monitor_wait(pool->monitor);
    pool->sleepers--;
    monitor_leave(pool->monitor);
}

static void wake(Pool *pool)
{
    if (pool->sleepers == 0)
        return;
    monitor_enter(pool->monitor);
    monitor_leave(pool->monitor);
    monitor_wake_all(pool->monitor);
}

static void take_tasks(Pool *pool, unsigned worker)
{
    for (size_t left = pool->unclaimed; left > 0;) {
        if (!atomic_compare_exchange_weak(&pool->unclaimed, &left, left - 1))
            continue;
        const size_t first = (pieces_of(pool->count, pool->grain) - left) * pool->grain;
        pool->task(pool->context, first, size_min(first + pool->grain, pool->count), worker);
        if (--pool->unfinished == 0 && worker != 0)
            wake(pool);
        left = pool->unclaimed;
    }
}

static void work(void *argument)
{
    const Worker *worker = argument;
    while (!worker->pool->closing) {
        wait_until(worker->pool, has_work);
        take_tasks(worker->pool, worker->index);
    }
}

Pool *pool_new(unsigned threads, Status *status)
{
    threads = (unsigned)size_min(threads ? threads : thread_processors(), POOL_MAX_THREADS);
    Pool *pool = array_new(1, sizeof *pool, "thread pool", status);
    if (!pool)
        return NULL;
    pool->workers = calloc(threads, sizeof *pool->workers);
    pool->monitor = monitor_new();
    for (pool->threads = 1; pool->workers && pool->monitor; pool->threads++) {
        if (pool->threads == threads)
            return pool;
        Worker *worker = &pool->workers[pool->threads];
        *worker = (Worker){.pool = pool, .index = pool->threads};
        worker->thread = thread_start(work, worker);
        if (!worker->thread)
            break;
    }
    fail(status, "cannot start %u threads", threads);
    pool_free(pool);
    return NULL;
}

void pool_free(Pool *pool)
{
    if (!pool)
        return;
    pool->closing = true;
    wake(pool);
    for (unsigned i = 1; pool->workers && i < pool->threads; i++)
        thread_join(pool->workers[i].thread);
    monitor_free(pool->monitor);
    free(pool->workers);
    free(pool);
}

unsigned pool_threads(const Pool *pool)
{
    return pool ? pool->threads : 1;
}

void pool_for(Pool *pool, size_t count, size_t grain, PoolTask *task, void *context)
{
    if (pool_threads(pool) == 1 || count <= grain) {
        for (size_t first = 0; first < count; first += grain)
            task(context, first, size_min(first + grain, count), 0);
        return;
    }
    pool->task = task;
    pool->context = context;
    pool->count = count;
    pool->grain = grain;
    pool->unfinished = pieces_of(count, grain);
    pool->unclaimed = pieces_of(count, grain);
    wake(pool);
    take_tasks(pool, 0);
    wait_until(pool, is_finished);
}
