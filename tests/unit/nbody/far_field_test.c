/* The far field of fast gravity, against the pull that it stands for. */
#include "kernels/nbody/fast/far_field.h"

#include "common/base/array.h"
#include "tests/support/suite.h"

static const Monopole sources[] = {{3.0F, -4.0F, 1.0F, 2.0F}, {-2.0F, -1.0F, 5.0F, 7.0F}, {0.5F, 6.0F, -3.0F, 1.0F}};

static double error_at(Vec3 at, float eps2)
{
    FarField far_field = {{0}};
    Vec3 exact = {0.0, 0.0, 0.0};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        const Monopole source = sources[i];
        const Single3 from_middle = single3(source.x, source.y, source.z);
        add_to_far_field(&far_field, from_middle, single3_dot(from_middle, from_middle, eps2), source.mass);
        const Vec3 d = vec3_sub(vec3(source.x, source.y, source.z), at);
        const double q = vec3_dot(d, d) + eps2;
        exact = vec3_add(exact, vec3_scale(source.mass / (q * sqrt(q)), d));
    }
    const Vec3 pull = far_field_pull(far_field.terms, (Hull){0}, (float)at.x, (float)at.y, (float)at.z);
    return vec3_length(vec3_sub(pull, exact)) / vec3_length(exact);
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
    const Hull hull = hull_of(box_with(box_with((Box){0}, 2.0F, -1.0F, 0.0F), -4.0F, 7.0F, 0.0F), 0);
    CU_ASSERT(hull.x == -1.0F && hull.y == 3.0F && hull.z == 0.0F && hull.radius2 == 25.0F);
    const FastUnits units = {.far_field_tolerance = rough_log(1e-3F)};
    const Ints pull = rough_log(1.0F);
    CU_ASSERT(!is_far(units, hull, (Sighting){.mass = 1e-9F, .q = 4.0F, .pull = pull}, 49.0F));
    CU_ASSERT(is_far(units, hull, (Sighting){.mass = 1e-9F, .q = 9.0F, .pull = pull}, 64.0F));
    CU_ASSERT(!is_far(units, hull, (Sighting){.mass = 1.0F, .q = 9.0F, .pull = pull}, 64.0F));
}

/* A device may flush subnormal floats, and would then differ from the host. */
static void no_term_is_subnormal(void)
{
    const FastUnits units = {.far_field_tolerance = rough_log(1e-3F)};
    size_t far = 0, subnormal = 0;
    for (int mass = -11; mass <= 30; mass++)
        for (int x = -19; x <= 23; x++)
            for (int y = -45; y <= x; y++) {
                const Single3 d = single3(ldexpf(1.1F, x), ldexpf(1.0F, y), 0x1p-45F);
                const float q = single3_dot(d, d, 0x1p-40F);
                const Sighting node = {.mass = ldexpf(1.3F, mass), .q = q};
                FarField far_field = {{0}};
                if (!is_far(units, (Hull){0}, node, q))
                    continue;
                far++;
                add_to_far_field(&far_field, d, q, node.mass);
                for (size_t term = 0; term < FAR_TERMS; term++)
                    subnormal += fmod(far_field.terms[term], 0x1p-126) != 0.0;
            }
    CU_ASSERT(far > 10000);
    CU_ASSERT_EQUAL(subnormal, 0);
}

SUITE(TEST(the_error_is_of_second_order), TEST(a_node_near_the_hull_is_never_far), TEST(no_term_is_subnormal))
