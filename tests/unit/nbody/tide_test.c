/* The far field of fast gravity, against the pull that it stands for. */
#include "kernels/nbody/tide.h"

#include "common/array.h"
#include "tests/support/suite.h"

static const Monopole sources[] = {{3.0F, -4.0F, 1.0F, 2.0F}, {-2.0F, -1.0F, 5.0F, 7.0F}, {0.5F, 6.0F, -3.0F, 1.0F}};

static double error_at(Vec3 at, float eps2)
{
    Tide tide = {{0}};
    Vec3 exact = {0.0, 0.0, 0.0};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        const Monopole source = sources[i];
        const Single3 from_middle = single3(source.x, source.y, source.z);
        add_to_tide(&tide, from_middle, single3_dot(from_middle, from_middle, eps2), source.mass);
        const Vec3 d = vec3_sub(vec3(source.x, source.y, source.z), at);
        const double q = vec3_dot(d, d) + eps2;
        exact = vec3_add(exact, vec3_scale(source.mass / (q * sqrt(q)), d));
    }
    const Single3 pull = tidal_pull(&tide, single3((float)at.x, (float)at.y, (float)at.z));
    return vec3_length(vec3_sub(vec3(pull.x, pull.y, pull.z), exact)) / vec3_length(exact);
}

static void the_error_is_of_second_order(void)
{
    static const Vec3 offsets[] = {{0.125, 0.0, 0.0}, {0.0, 0.125, 0.0}, {0.0, 0.0, 0.125}};
    static const float softenings[] = {1e-6F, 9.0F};
    for (size_t k = 0; k < COUNT_OF(softenings); k++) {
        CHECK_NEAR(error_at(vec3(0.0, 0.0, 0.0), softenings[k]), 0.0, 3e-6);
        for (size_t i = 0; i < COUNT_OF(offsets); i++)
            CHECK_NEAR(error_at(offsets[i], softenings[k]) / error_at(vec3_scale(0.5, offsets[i]), softenings[k]), 4.0,
                       0.2);
    }
}

static void a_node_near_the_hull_is_never_far(void)
{
    const Hull hull = hull_of(box_with(box_with((Box){0}, 2.0F, -1.0F, 0.0F), -4.0F, 7.0F, 0.0F));
    CU_ASSERT(hull.x == -1.0F && hull.y == 3.0F && hull.z == 0.0F && hull.radius2 == 25.0F);
    const FastUnits units = {.tide_tolerance = rough_log(1e-3F)};
    const Ints pull = rough_log(1.0F);
    CU_ASSERT(!is_far(units, hull, 1e-9F, 4.0F, 49.0F, pull));
    CU_ASSERT(is_far(units, hull, 1e-9F, 9.0F, 64.0F, pull));
    CU_ASSERT(!is_far(units, hull, 1.0F, 9.0F, 64.0F, pull));
}

SUITE(TEST(the_error_is_of_second_order), TEST(a_node_near_the_hull_is_never_far))
