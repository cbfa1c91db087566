/* Scores and runs have the programs' bits, and a wrong argument gets a message. */
#include <math.h>
#include <string.h>

#include "tests/library/models.h"

static void scores_are_the_references(void)
{
    hs_model *orphan = open_orphan(NULL), *stripe = open_stripe(NULL);
    CU_ASSERT(same_bits(total_at(orphan, NULL, 0, BRIEF_SEED), reference_total("orphan-brief")));
    CU_ASSERT(!same_bits(total_at(orphan, NULL, 0, BRIEF_SEED + 1), reference_total("orphan-brief")));
    CU_ASSERT(same_bits(total_at(orphan, brief_point, BRIEF_COUNT, BRIEF_SEED), reference_total("orphan-brief")));
    CU_ASSERT(!same_bits(total_at(stripe, (const double[]){NAN, 0.7}, 2, 0), reference_total("stripe")));
    CU_ASSERT(same_bits(total_at(stripe, NULL, 0, 0), reference_total("stripe")));
    CHECK_NEAR(hs_log_likelihood_scale(stripe), 5000 * 2.302585092994046, 1e-9);
    hs_close(orphan);
    hs_close(stripe);
}

static void a_run_has_bodies_and_a_histogram_that_outlive_the_model(void)
{
    hs_model *model = open_orphan(NULL);
    hs_result *result = NULL;
    hs_array z, fraction, n;

    REQUIRE(hs_run(model, NULL, 0, BRIEF_SEED, &result) == HS_OK);
    hs_close(model);
    CU_ASSERT(same_bits(tag_of(result, "search_likelihood"), reference_total("orphan-brief")));
    REQUIRE(hs_find_array(result, "bodies", "z", &z) && hs_find_array(result, "histogram", "fraction", &fraction) &&
            hs_find_array(result, "histogram_keys", "n", &n));
    CU_ASSERT(z.count == 200 && strcmp(z.unit, "kpc") == 0 && n.is_whole && n.values[0] == 100);
    double sum = 0;
    for (size_t i = 0; i < fraction.count; i++)
        sum += fraction.values[i];
    CHECK_NEAR(sum, 1, 1e-12);
    CU_ASSERT(!hs_find_array(result, "bodies", "w", &z) && !hs_get_array(result, "samples", 0, &z));
    hs_result_free(result);
}

static void many_points_score_as_each_does_alone(void)
{
    const double ages[] = {0.04, -1, NAN, 0.06}, weights[] = {0.9, 7, NAN, 0.99};
    const uint32_t seeds[] = {5, 6, 7, 8};
    hs_model *orphan = open_orphan(NULL), *stripe = open_stripe(NULL);
    double runs[4], sums[4];

    REQUIRE(hs_score_many(orphan, ages, 1, 4, seeds, runs) == HS_OK);
    REQUIRE(hs_score_many(stripe, weights, 1, 4, NULL, sums) == HS_OK);
    for (size_t i = 0; i < 4; i++) {
        CU_ASSERT(i == 1 ? isnan(runs[i]) : runs[i] == total_at(orphan, &ages[i], 1, seeds[i]));
        CU_ASSERT(i == 1 ? isnan(sums[i]) : sums[i] == total_at(stripe, &weights[i], 1, 0));
    }
    hs_close(orphan);
    hs_close(stripe);
}

static void contents_stand_in_for_files(void)
{
    static const char script[] =
        "function makeContext() return NBodyCtx.create{ timeEvolve = 0.01, timestep = 0.005, eps2 = 0.01, theta = 1 } "
        "end\nfunction makePotential() return nil end\n"
        "function makeBodies() return predefinedModels.manual_bodies{ body_file = 'pair' } end\n";
    static const char pair[] = "1 7 10 1 2 30 40 50 0.5\n-1 8 12 -3 1 -10 20 5 2\n";
    const hs_input workunit = {"script", script, strlen(script)}, given = {"pair", pair, strlen(pair)};
    hs_model *model = NULL;
    hs_result *result = NULL;
    hs_input file;
    hs_array id;

    REQUIRE(hs_open_nbody(&model, &workunit, NULL, &given, 1, NULL, NULL) == HS_OK);
    CHECK_FAILURE(hs_score(model, NULL, 0, 1, &result), HS_ERROR_INPUT, "needs data");
    REQUIRE(hs_run(model, NULL, 0, 1, &result) == HS_OK && hs_find_array(result, "bodies", "id", &id));
    CU_ASSERT(id.count == 2 && id.values[0] == 7 && id.values[1] == 8);
    CU_ASSERT(hs_get_body_file(model, 0, &file) && file.size == given.size && !hs_get_body_file(model, 1, &file));
    hs_result_free(result);
    hs_close(model);
}

static void failures_have_their_kinds_and_messages(void)
{
    hs_model *model = open_orphan(NULL), *other = model;
    hs_result *result = NULL;

    CHECK_FAILURE(hs_score(model, &(double){-1}, 1, 1, &result), HS_ERROR_POINT, "timeEvolve");
    CHECK_FAILURE(hs_score(model, &(double){INFINITY}, 1, 1, &result), HS_ERROR_INPUT, "finite");
    CHECK_FAILURE(hs_score(NULL, NULL, 0, 1, &result), HS_ERROR_INPUT, "NULL");
    CHECK_FAILURE(hs_score_many(model, brief_point, 1, 1, NULL, &(double){0}), HS_ERROR_INPUT, "seeds");
    CU_ASSERT(!result && same_bits(total_at(model, NULL, 0, BRIEF_SEED), reference_total("orphan-brief")));

    CHECK_FAILURE(hs_open_stripe(&other, &stripe_parameters, NULL, NULL, NULL), HS_ERROR_INPUT, "missing");
    CU_ASSERT(!other);
    CU_ASSERT(hs_open_stripe(&other, &(hs_input){.name = "absent"}, &stripe_stars, NULL, NULL) != HS_OK &&
              strstr(hs_last_error(), "absent"));
    hs_close(model);
}

static void flags_that_print_or_write_are_refused(void)
{
    const char *const *flags = WORDS("--help", "--version", "--output-file=x", "-o", "--checkpoint=x", "--fit=local",
                                     "--lua-debug-libraries", "--", "-", "--gravity=slow", "--nthreads");
    for (; *flags; flags++) {
        hs_model *model = NULL;
        CHECK_FAILURE(hs_open_nbody(&model, &orphan_workunit, NULL, NULL, 0, WORDS(*flags), NULL), HS_ERROR_INPUT, "-");
    }
}

SUITE(TEST(scores_are_the_references), TEST(a_run_has_bodies_and_a_histogram_that_outlive_the_model),
      TEST(many_points_score_as_each_does_alone), TEST(contents_stand_in_for_files),
      TEST(failures_have_their_kinds_and_messages), TEST(flags_that_print_or_write_are_refused))
