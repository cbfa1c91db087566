/* The opening rule of fast gravity, and the packed outline that it reads. */
#include "kernels/nbody/fast/opening.h"

#include "common/maths/random.h"
#include "tests/support/suite.h"

static Outline outline_of(float b2, float side, Vec3 offset, uint32_t bodies)
{
    return unpack_outline(pack_sizes(b2, side), pack_place(offset, bodies));
}

static void an_outline_survives_packing(void)
{
    const Outline cell = outline_of(0.37F, 1.3F, vec3(-0.5, 0.123, 0.5), 1000);
    CHECK_NEAR(cell.b2, 0.37, 0.37 / 256);
    CU_ASSERT(cell.side >= 1.3F && cell.side < 1.3F + 1.0F / 128);
    CHECK_NEAR(cell.offset.x, -0.5, 0x1p-9);
    CHECK_NEAR(cell.offset.y, 0.123, 0x1p-9);
    CHECK_NEAR(cell.offset.z, 0.5, 0x1p-9);
    CHECK_NEAR(cell.crowd, rough_log(100.0F), 16);
    CU_ASSERT(outline_of(1.0F, 1.0F, vec3(0.0, 0.0, 0.0), INT32_MAX).crowd > rough_log(1e6F));
}

/* What a lone body decides about a cube around the origin, whose mass is all but a point at `centre`. Other
 * cells pull on it a million times as hard. */
static int decision_at(Vec3 body, float side, Vec3 centre, float eps2, float spacing)
{
    const FastUnits units = {.eps2 = eps2};
    const Vec3 d = vec3_sub(centre, body);
    const Sighting node = {.mass = 1.0F,
                           .outline = outline_of(1e-9F, side, vec3_scale(1.0 / side, centre), 20),
                           .d = single3((float)d.x, (float)d.y, (float)d.z),
                           .q = (float)vec3_dot(d, d) + eps2,
                           .pull = rough_log(1e6F)};
    return opening_decision(units, (Hull){.spacing = spacing_key(spacing, 0, TEAM)}, node);
}

static void a_cell_is_opened_by_a_body_at_any_corner(void)
{
    Random random;
    random_start(&random, 1);
    for (int i = 0; i < 8000; i++) {
        const float side = (float)(1.0 + random_open_open(&random));
        const Vec3 corner = vec3_scale(side, vec3(i & 1 ? 0.5 : -0.5, i & 2 ? 0.5 : -0.5, i & 4 ? 0.5 : -0.5));
        const Vec3 centre = vec3_scale(0.5 * side, random_cube_point(&random));
        CU_ASSERT_EQUAL(decision_at(corner, side, centre, 1e-12F, 100.0F), AS_CHILDREN);
        CU_ASSERT_EQUAL(decision_at(vec3_scale(3.0, corner), side, centre, 1e-12F, 100.0F), AS_MONOPOLE);
    }
}

static void softening_spares_a_light_cell_unless_it_cuts_a_clump(void)
{
    const Vec3 face = {0.5, 0.0, 0.0}, centre = {-0.1, 0.1, 0.0};
    CU_ASSERT_EQUAL(decision_at(face, 1.0F, centre, 1e-3F, 1.0F), AS_MONOPOLE);
    CU_ASSERT_EQUAL(decision_at(face, 1.0F, centre, 1e-3F, 1e-3F), AS_CHILDREN);
    CU_ASSERT_EQUAL(decision_at(face, 1.0F, centre, 1.0F, 1e-3F), AS_MONOPOLE);
}

static const Sighting wide_cell = {.mass = 1.0F, .outline = {.b2 = 1e-8F, .side = 4.0F}, .q = 1e-8F, .pull = -20000};

static void one_close_body_does_not_set_the_pull_of_a_team(void)
{
    const Hull team = {.radius2 = 1.0F, .spacing = spacing_key(100.0F, 0, TEAM)};
    CU_ASSERT_EQUAL(inherited_pull(team, wide_cell), rough_log(1.0F));
}

static void a_dense_team_is_held_to_a_weaker_pull(void)
{
    const Hull team = {.radius2 = 1.0F, .spacing = spacing_key(1e-6F, 0, TEAM)};
    CU_ASSERT_EQUAL(inherited_pull(team, wide_cell), rough_log(1.0F / 16));
}

SUITE(TEST(an_outline_survives_packing), TEST(a_cell_is_opened_by_a_body_at_any_corner),
      TEST(softening_spares_a_light_cell_unless_it_cuts_a_clump), TEST(one_close_body_does_not_set_the_pull_of_a_team),
      TEST(a_dense_team_is_held_to_a_weaker_pull))
