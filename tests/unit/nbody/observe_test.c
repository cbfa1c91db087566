#include "nbody/score/observe.h"

#include <float.h>

#include "common/maths/random.h"
#include "nbody/score/sky.h"
#include "tests/support/suite.h"

static void a_body_gives_its_known_values(void)
{
    const HistogramParams frame = {.phi = 128.79, .theta = 54.39, .psi = 90.70};
    const Observer observer = observer_make(score_settings_default().sun, &frame);
    const Observables seen = observe(&observer, vec3(-11.0, -14.0, 15.0), vec3(-185.0, 55.0, 147.0));
    CHECK_NEAR(seen.l, 257.905242922988, 1e-12);
    CHECK_NEAR(seen.b, 46.332940882424, 1e-12);
    CHECK_NEAR(seen.distance, 20.736441353328, 1e-12);
    CHECK_NEAR(seen.vlos, 95.966321611912, 1e-12);
    CHECK_NEAR(seen.lambda, 25.126534035458, 1e-12);
    CHECK_NEAR(seen.beta, 0.822161300185, 1e-12);
    CHECK_NEAR(seen.pm_ra, -1.543264796501, 1e-12);
    CHECK_NEAR(seen.pm_dec, 0.538700732546, 1e-12);
}

static void the_unturned_frame_is_left_handed(void)
{
    const Observer observer = observer_make((Sun){.distance = 8.0}, NULL);
    const Observables seen = observe(&observer, vec3(-8.0, -2.0, 2.0), vec3(0.0, 0.0, 0.0));
    CU_ASSERT(seen.l == 270.0 && seen.lambda == -90.0 && seen.b == 45.0 && seen.beta == -45.0);
    CU_ASSERT(isnan(observe(&observer, vec3(-8.0, 0.0, 0.0), vec3(1.0, 1.0, 1.0)).beta));
}

static void the_arctangent_is_good_to_rounding(void)
{
    Random random;
    random_start(&random, 1);
    double worst = 0.0;
    for (int i = 0; i < 200000; i++) {
        const Vec3 v = random_cube_point(&random);
        const double y = i % 4 ? v.y : ldexp(v.y, (int)(60.0 * v.z));
        const long double want = atan2l(y, v.x) * (180.0L / 3.14159265358979323846264338328L);
        worst = fmax(worst, (double)fabsl(atan2_degrees(y, v.x) / want - 1.0L));
    }
    CHECK_NEAR(worst / DBL_EPSILON, 0.0, 2.0);

    CU_ASSERT(atan2_degrees(0.0, 0.0) == 0.0 && atan2_degrees(0.0, -0.0) == 180.0);
    CU_ASSERT(atan2_degrees(-0.0, -3.0) == -180.0 && atan2_degrees(3.0, -3.0) == 135.0);
    CU_ASSERT(isnan(atan2_degrees(NAN, 0.0)) && isnan(atan2_degrees(0.0, NAN)) && isnan(atan2_degrees(NAN, 1.0)));
}

SUITE(TEST(a_body_gives_its_known_values), TEST(the_unturned_frame_is_left_handed),
      TEST(the_arctangent_is_good_to_rounding))
