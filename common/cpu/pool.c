#include "common/cpu/pool.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "common/base/array.h"
#include "common/cpu/threads.h"

/* Loops follow one another within microseconds, or a millisecond with a device's work between them, and waking a
 * sleeper costs tens. So a thread looks this many times before it sleeps, offering its processor to others between
 * looks. */
enum { LOOKS_BEFORE_SLEEP = 4000 };

enum { CACHE_LINE = 64 };

/* Each has an even share of a loop's tasks, and helps the others once that is done. So successive loops mostly find
 * their data in the same core's cache. */
typedef struct {
    Pool *pool;
    Thread *thread;
    unsigned index;
    atomic_size_t unclaimed; /* of its share */
    char apart[CACHE_LINE];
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
    atomic_size_t loops; /* so far */
    char apart[CACHE_LINE];
    atomic_size_t unfinished;
};

static bool has_work(Pool *pool, size_t seen)
{
    return pool->loops != seen || pool->closing;
}

static bool is_finished(Pool *pool, size_t seen)
{
    (void)seen;
    return pool->unfinished == 0;
}

static void wait_until(Pool *pool, bool (*ready)(Pool *, size_t), size_t seen)
{
    for (int look = 0; look < LOOKS_BEFORE_SLEEP; look++) {
        if (ready(pool, seen))
            return;
        thread_yield();
    }
    monitor_enter(pool->monitor);
    pool->sleepers++;
    while (!ready(pool, seen))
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

/* The task after the last of that worker's share. */
static size_t share_end(const Pool *pool, unsigned owner)
{
    return pieces_of((owner + (size_t)1) * pieces_of(pool->count, pool->grain), pool->threads);
}

/* Returns how many it did. */
static size_t take_share(Pool *pool, Worker *owner, unsigned worker)
{
    size_t done = 0;
    for (size_t left = owner->unclaimed; left > 0;) {
        if (!atomic_compare_exchange_weak(&owner->unclaimed, &left, left - 1))
            continue;
        const size_t first = (share_end(pool, owner->index) - left) * pool->grain;
        pool->task(pool->context, first, size_min(first + pool->grain, pool->count), worker);
        done++;
        left = owner->unclaimed;
    }
    return done;
}

static void take_tasks(Pool *pool, unsigned worker)
{
    size_t done = 0;
    for (unsigned i = 0; i < pool->threads; i++)
        done += take_share(pool, &pool->workers[(worker + i) % pool->threads], worker);
    if (done > 0 && atomic_fetch_sub(&pool->unfinished, done) == done && worker != 0)
        wake(pool);
}

static void work(void *argument)
{
    const Worker *worker = argument;
    Pool *pool = worker->pool;
    for (size_t seen = 0;;) {
        wait_until(pool, has_work, seen);
        if (pool->closing)
            return;
        seen = pool->loops;
        take_tasks(pool, worker->index);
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
    for (size_t i = 0, start = 0; i < pool->threads; i++) {
        const size_t end = share_end(pool, (unsigned)i);
        pool->workers[i].unclaimed = end - start;
        start = end;
    }
    pool->loops++;
    wake(pool);
    take_tasks(pool, 0);
    wait_until(pool, is_finished, 0);
}
