/* However a search is evaluated, stopped or resumed, it ends on the same bits. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/library/models.h"

enum { SEED = 3, MOST_ASKED = 5, MOST_VALUES = 32 };

#define NOISY WORDS("--fit=global", "--vary=p5=6:20", "--vary=p3=0.1:0.3", "--fit-evaluations=24", "--ensemble=3")
#define SMOOTH WORDS("--fit=local", "--vary=q", "--vary=epsilon_1")

static hs_search *open_search(hs_model *model, const char *const *options)
{
    hs_search *search = NULL;
    REQUIRE(hs_search_open(&search, model, options, SEED, NULL, 0) == HS_OK);
    return search;
}

static hs_search *save_and_reopen(hs_search *search, hs_model *model, const char *const *options)
{
    const void *bytes = NULL;
    size_t size = 0;
    hs_search *resumed = NULL;
    REQUIRE(hs_search_save(search, &bytes, &size) == HS_OK);
    REQUIRE(hs_search_open(&resumed, model, options, SEED, bytes, size) == HS_OK);
    hs_search_close(search);
    return resumed;
}

static hs_result *finish(hs_search *search)
{
    hs_result *result = NULL;
    REQUIRE(hs_search_run(search, INFINITY) == HS_OK && hs_search_result(search, &result) == HS_OK);
    hs_search_close(search);
    return result;
}

static void check_alike(hs_result *got, hs_result *wanted)
{
    for (const char *const *table = WORDS("tags", "evaluations", "varied"); *table; table++) {
        hs_array a, b;
        size_t i = 0;
        for (; hs_get_array(wanted, *table, i, &a); i++)
            CU_ASSERT(hs_get_array(got, *table, i, &b) && a.count == b.count &&
                      memcmp(a.values, b.values, a.count * sizeof(double)) == 0);
        CU_ASSERT(i > 0);
    }
    CU_ASSERT(*hs_result_text(got) && strcmp(hs_result_text(got), hs_result_text(wanted)) == 0);
    hs_result_free(got);
    hs_result_free(wanted);
}

/* It answers the last points first, and leaves the first unanswered if there are several. False once it is done. */
static bool answer_some(hs_search *search, hs_search *helper)
{
    double points[MOST_ASKED * MOST_VALUES], answer;
    uint32_t seeds[MOST_ASKED];
    hs_search_state state;
    size_t count = 0;

    hs_get_search_state(search, &state);
    REQUIRE(state.point_size <= MOST_VALUES && state.answer_size == 1);
    REQUIRE(hs_search_ask(search, MOST_ASKED, points, seeds, &count) == HS_OK);
    for (size_t i = count; i-- > (count > 1);) {
        REQUIRE(hs_search_evaluate(helper, points + i * state.point_size, seeds[i], &answer) == HS_OK);
        REQUIRE(hs_search_tell(search, i, &answer) == HS_OK);
        CHECK_FAILURE(hs_search_tell(search, i, &answer), HS_ERROR_INPUT, "has been answered");
    }
    return count > 0;
}

static void check_asking_and_telling(hs_model *(*open)(const hs_callbacks *), const char *const *options)
{
    hs_model *model = open(NULL), *other = open(NULL);
    hs_search *search = open_search(model, options), *helper = open_search(other, options);
    for (int round = 1; answer_some(search, helper); round++)
        if (round % 4 == 0)
            search = save_and_reopen(search, model, options);
    check_alike(finish(search), finish(helper));
    hs_close(model);
    hs_close(other);
}

static void answers_may_come_from_elsewhere_in_any_order(void)
{
    check_asking_and_telling(open_orphan, NOISY);
    check_asking_and_telling(open_stripe, SMOOTH);
}

static int cancel_if_armed(void *user, double fraction)
{
    (void)fraction;
    return *(bool *)user;
}

static void a_search_goes_on_after_it_is_cancelled_or_saved_within_a_run(void)
{
    const char *const *options = WORDS("--scan=p1=1:1.2:4");
    bool is_armed = false;
    hs_model *model = open_orphan(&(hs_callbacks){.progress = cancel_if_armed, .user = &is_armed});
    hs_search *search = open_search(model, options);
    hs_result *early = NULL;

    is_armed = true;
    CU_ASSERT(hs_search_run(search, INFINITY) == HS_CANCELLED);
    is_armed = false;
    CHECK_FAILURE(hs_search_result(search, &early), HS_ERROR_INPUT, "not done");
    REQUIRE(hs_search_run(search, 0.02) == HS_OK);
    check_alike(finish(save_and_reopen(search, model, options)), finish(open_search(model, options)));
    hs_close(model);
}

static void a_foreign_or_damaged_save_is_refused(void)
{
    hs_model *model = open_orphan(NULL);
    hs_search *search = open_search(model, NOISY), *other = NULL;
    const void *bytes = NULL;
    size_t size = 0;

    REQUIRE(hs_search_save(search, &bytes, &size) == HS_OK);
    CHECK_FAILURE(hs_search_open(&other, model, NOISY, SEED + 1, bytes, size), HS_ERROR_INPUT, "another seed");
    CHECK_FAILURE(hs_search_open(&other, model, WORDS("--ensemble=3"), SEED, bytes, size), HS_ERROR_INPUT, "options");
    CHECK_FAILURE(hs_search_open(&other, model, NOISY, SEED, bytes, size - 1), HS_ERROR_INPUT, "damaged");
    CHECK_FAILURE(hs_search_open(&other, model, NULL, SEED, NULL, 0), HS_ERROR_INPUT, "needs --fit");
    hs_search_close(search);
    hs_close(model);
}

SUITE(TEST(answers_may_come_from_elsewhere_in_any_order),
      TEST(a_search_goes_on_after_it_is_cancelled_or_saved_within_a_run), TEST(a_foreign_or_damaged_save_is_refused))
