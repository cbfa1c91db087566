/* The library leaves its process as it found it, shares it between threads, and stops when it is asked to. */
#define _GNU_SOURCE
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "common/base/array.h"
#include "tests/library/models.h"

enum { REACHED_THE_END = 42 };

/* Scores, runs, searches and failures, with notes, warnings and a script that prints. */
static bool use_everything(hs_model *orphan, hs_model *stripe)
{
    static const char noisy[] = "print('hello') io.write('again') os.exit(0)";
    hs_result *run = NULL, *found = NULL, *none = NULL;
    hs_search *search = NULL;
    hs_model *other = NULL;
    const bool ok =
        hs_run(orphan, NULL, 0, BRIEF_SEED, &run) == HS_OK && isnan(total_at(orphan, &(double){-1}, 1, 1)) &&
        total_at(stripe, NULL, 0, 0) < 0 &&
        hs_search_open(&search, orphan, WORDS("--scan=1=-0.02:0.04:4"), 1, NULL, 0) == HS_OK &&
        hs_search_run(search, INFINITY) == HS_OK && hs_search_result(search, &found) == HS_OK &&
        (hs_open_nbody(&other, &(hs_input){"noisy", noisy, strlen(noisy)}, NULL, NULL, 0, NULL, NULL) != HS_OK ||
         hs_run(other, NULL, 0, 1, &none) != HS_OK);
    hs_search_close(search);
    hs_result_free(run);
    hs_result_free(found);
    hs_close(other);
    return ok;
}

typedef struct {
    struct sigaction actions[NSIG];
    sigset_t mask;
} Signals;

static void read_signals(Signals *signals)
{
    memset(signals, 0, sizeof *signals);
    for (int i = 1; i < NSIG; i++)
        sigaction(i, NULL, &signals->actions[i]);
    pthread_sigmask(SIG_SETMASK, NULL, &signals->mask);
}

static bool are_alike(const Signals *a, const Signals *b)
{
    for (int i = 1; i < SIGRTMIN; i++)
        if (a->actions[i].sa_handler != b->actions[i].sa_handler ||
            sigismember(&a->mask, i) != sigismember(&b->mask, i))
            return false;
    return true;
}

static _Noreturn void work_in(const char *folder, FILE *output)
{
    static Signals before, after;
    bool ok = chdir(folder) == 0 && setenv("HOME", folder, 1) == 0 && setenv("TMPDIR", folder, 1) == 0 &&
              unsetenv("XDG_CACHE_HOME") == 0 && dup2(fileno(output), STDOUT_FILENO) >= 0 &&
              dup2(fileno(output), STDERR_FILENO) >= 0;
    read_signals(&before);
    hs_model *orphan = open_orphan(NULL), *stripe = open_stripe(NULL);
    ok = ok && use_everything(orphan, stripe);
    read_signals(&after);
    hs_close(orphan);
    hs_close(stripe);
    fflush(NULL);
    _exit(ok && are_alike(&before, &after) ? REACHED_THE_END : EXIT_FAILURE);
}

static void it_never_prints_exits_catches_signals_or_writes(void)
{
    char folder[] = "library-test-XXXXXX";
    FILE *output = tmpfile();
    struct stat printed;
    int status = 0;

    REQUIRE(output && mkdtemp(folder));
    char *whole = realpath(folder, NULL);
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0)
        work_in(whole, output);
    CU_ASSERT(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == REACHED_THE_END);
    CU_ASSERT(fstat(fileno(output), &printed) == 0 && printed.st_size == 0);
    CU_ASSERT(rmdir(folder) == 0); /* so it is empty */
    free(whole);
    fclose(output);
}

/* ---- Arithmetic ---- */

static void spoil_arithmetic(void)
{
    fesetround(FE_UPWARD);
#ifdef __x86_64__
    _mm_setcsr(_mm_getcsr() | 0x8040); /* flush to zero, and read denormals as zero */
#endif
}

static void spoil_at_a_message(void *user, int is_warning, const char *text)
{
    (void)user, (void)is_warning, (void)text;
    spoil_arithmetic();
}

static bool flushes_to_zero(void)
{
    const volatile double least = 0x1p-1022;
    return least / 2 == 0;
}

static void the_callers_arithmetic_is_kept_and_changes_no_bit(void)
{
    const double orphan_wanted = reference_total("orphan-brief"), stripe_wanted = reference_total("stripe");
    const hs_callbacks callbacks = {.message = spoil_at_a_message};

    spoil_arithmetic();
    const bool flushed = flushes_to_zero();
    feclearexcept(FE_ALL_EXCEPT);
    feraiseexcept(FE_DIVBYZERO);
    feenableexcept(FE_INVALID | FE_OVERFLOW);
    const int traps = fegetexcept();
    hs_model *orphan = open_orphan(&callbacks), *stripe = open_stripe(&callbacks);
    const double orphan_total = total_at(orphan, NULL, 0, BRIEF_SEED), stripe_total = total_at(stripe, NULL, 0, 0);
    const bool works = use_everything(orphan, stripe);
    hs_close(orphan);
    hs_close(stripe);
    const bool is_kept = fetestexcept(FE_ALL_EXCEPT) == FE_DIVBYZERO && fegetround() == FE_UPWARD &&
                         fegetexcept() == traps && flushes_to_zero() == flushed;
    fesetenv(FE_DFL_ENV);
    CU_ASSERT(works && is_kept);
    CU_ASSERT(same_bits(orphan_total, orphan_wanted) && same_bits(stripe_total, stripe_wanted));
}

/* ---- Threads ---- */

typedef struct {
    hs_model *model;
    double wanted, refused;
    const char *complaint;
    size_t warnings;
    bool agrees;
} Worker;

static void count_warning(void *user, int is_warning, const char *text)
{
    (void)text;
    ((Worker *)user)->warnings += is_warning != 0;
}

static void *score_repeatedly(void *argument)
{
    Worker *worker = argument;
    worker->agrees = true;
    for (int i = 0; i < 5; i++)
        worker->agrees &= isnan(total_at(worker->model, &worker->refused, 1, 1)) &&
                          same_bits(total_at(worker->model, NULL, 0, BRIEF_SEED), worker->wanted) &&
                          strstr(hs_last_error(), worker->complaint);
    return NULL;
}

static void separate_models_work_on_separate_threads(void)
{
    Worker workers[4];
    pthread_t threads[COUNT_OF(workers)];

    for (size_t i = 0; i < COUNT_OF(workers); i++) {
        const hs_callbacks callbacks = {.message = count_warning, .user = &workers[i]};
        workers[i] = i % 2 ? (Worker){.wanted = reference_total("stripe"), .refused = 7, .complaint = "weight"}
                           : (Worker){.wanted = reference_total("orphan-brief"), .refused = -1, .complaint = "time"};
        workers[i].model = (i % 2 ? open_stripe : open_orphan)(&callbacks);
    }
    for (size_t i = 0; i < COUNT_OF(workers); i++)
        REQUIRE(pthread_create(&threads[i], NULL, score_repeatedly, &workers[i]) == 0);
    for (size_t i = 0; i < COUNT_OF(workers); i++) {
        pthread_join(threads[i], NULL);
        CU_ASSERT(workers[i].agrees);
        CU_ASSERT_EQUAL(workers[i].warnings, i % 2 ? 0 : 5); /* so brief a run leaves bins empty */
        hs_close(workers[i].model);
    }
}

/* ---- Cancelling ---- */

typedef struct {
    pthread_t caller;
    bool is_armed, has_strayed;
    int calls;
} Watch;

static int cancel_at_the_second_call(void *user, double fraction)
{
    Watch *watch = user;
    watch->has_strayed |= !pthread_equal(pthread_self(), watch->caller) || !(fraction >= 0 && fraction <= 1);
    return watch->is_armed && ++watch->calls % 2 == 0;
}

static void a_cancelled_call_leaves_the_model_usable(void)
{
    const double ages[] = {100, 101};
    Watch watch = {.caller = pthread_self()};
    hs_model *model = open_orphan(&(hs_callbacks){.progress = cancel_at_the_second_call, .user = &watch});
    hs_result *result = NULL;
    double scores[2];

    watch.is_armed = true;
    CHECK_FAILURE(hs_score(model, ages, 1, 1, &result), HS_CANCELLED, "cancelled");
    CHECK_FAILURE(hs_run(model, ages, 1, 1, &result), HS_CANCELLED, "cancelled");
    CHECK_FAILURE(hs_score_many(model, ages, 1, 2, (const uint32_t[]){1, 2}, scores), HS_CANCELLED, "cancelled");
    CU_ASSERT(!result && watch.calls == 6 && !watch.has_strayed);
    watch.is_armed = false;
    CU_ASSERT(same_bits(total_at(model, NULL, 0, BRIEF_SEED), reference_total("orphan-brief")));
    hs_close(model);
}

SUITE(TEST(it_never_prints_exits_catches_signals_or_writes), TEST(the_callers_arithmetic_is_kept_and_changes_no_bit),
      TEST(separate_models_work_on_separate_threads), TEST(a_cancelled_call_leaves_the_model_usable))
