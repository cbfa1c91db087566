/* Two of the examples, opened through the library. */
#ifndef TESTS_LIBRARY_MODELS_H
#define TESTS_LIBRARY_MODELS_H

#include "library/halostream.h"
#include "tests/support/texts.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* As workunits/orphan-brief/command has them. */
enum { BRIEF_SEED = 1, BRIEF_COUNT = 7 };
extern const double brief_point[BRIEF_COUNT];
extern const hs_input orphan_workunit, orphan_data, stripe_parameters, stripe_stars;

/* Each ends the test if it fails. The first has the brief point as its own. */
hs_model *open_orphan(const hs_callbacks *callbacks);
hs_model *open_stripe(const hs_callbacks *callbacks);

/* The search_likelihood that an example's reference.json has. */
double reference_total(const char *example);

/* NaN if there is none. Any thread may call them. */
double tag_of(const hs_result *result, const char *name);
double total_at(hs_model *model, const double *point, size_t count, uint32_t seed);

/* Passes if the call failed in that way, with that text in its message. */
#define CHECK_FAILURE(call, status, part) CU_ASSERT((call) == (status) && strstr(hs_last_error(), part))

#endif
