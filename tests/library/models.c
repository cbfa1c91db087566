#include "tests/library/models.h"

#include <jansson.h>
#include <math.h>

#define WORKUNITS SOURCE_DIR "/workunits/"

const double brief_point[BRIEF_COUNT] = {0.05, 1, 0.2, 0.2, 12, 0.2, 200};
const hs_input orphan_workunit = {.name = WORKUNITS "orphan.lua"}, orphan_data = {.name = WORKUNITS "orphan.hist"},
               stripe_parameters = {.name = WORKUNITS "stripe/astronomy_parameters.txt"},
               stripe_stars = {.name = WORKUNITS "stripe/stars.txt"};

hs_model *open_orphan(const hs_callbacks *callbacks)
{
    const char *const *options = WORDS("--backend=simd", "--nthreads=2", "0.05", "1", "0.2", "0.2", "12", "0.2", "200");
    hs_model *model = NULL;
    REQUIRE(hs_open_nbody(&model, &orphan_workunit, &orphan_data, NULL, 0, options, callbacks) == HS_OK);
    return model;
}

hs_model *open_stripe(const hs_callbacks *callbacks)
{
    const char *const *options = WORDS("--backend=simd", "--nthreads=2", "--modfit");
    hs_model *model = NULL;
    REQUIRE(hs_open_stripe(&model, &stripe_parameters, &stripe_stars, options, callbacks) == HS_OK);
    return model;
}

double reference_total(const char *example)
{
    char path[4096];
    snprintf(path, sizeof path, WORKUNITS "%s/reference.json", example);
    json_t *reference = json_load_file(path, 0, NULL);
    const double total = json_number_value(json_object_get(json_object_get(reference, "scores"), "search_likelihood"));
    json_decref(reference);
    REQUIRE(total < 0);
    return total;
}

double tag_of(const hs_result *result, const char *name)
{
    hs_array tag;
    return hs_find_array(result, "tags", name, &tag) ? tag.values[0] : NAN;
}

double total_at(hs_model *model, const double *point, size_t count, uint32_t seed)
{
    hs_result *result = NULL;
    const double total =
        hs_score(model, point, count, seed, &result) == HS_OK ? tag_of(result, "search_likelihood") : NAN;
    hs_result_free(result);
    return total;
}
