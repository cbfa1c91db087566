#include "nbody/format/bodies.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "tests/support/texts.h"

#define REST " 1 0 0 0 0 0 0 1\n"
#define NAMES " id x y z vx vy vz mass\n"

static bool parse(const char *string, Bodies *bodies, Status *status)
{
    Text text = text_of_string(string);
    const bool ok = bodies_parse(bodies, &text, NULL, RULES_1_93, status);
    text_free(&text);
    return ok;
}

static void the_header_says_which_are_dark(void)
{
    static const char *const cases[][2] = {
        {"1" REST "-1" REST "0" REST "2" REST "-0.5" REST, "ldlll"},
        {"1" REST "0" REST, "ll"},
        {"#ignore" NAMES "1" REST "1" REST, "ll"},
        {"ignore" NAMES "1" REST "-1" REST, "ld"},
        {"ignore" NAMES "1" REST "0" REST, "dl"},
        {"dark" NAMES "1" REST, "d"},
        {"simple_output = 1\n# ignore" NAMES "1" REST, "d"},
        {"# x y z vx vy vz mass\n-1" REST, "d"},
        {NAMES REST, "l"},
        {"#ignore" NAMES "0" REST "1" REST, "ld"},
        {"typ" NAMES "0" REST "1" REST, "ld"},
        {"dark" NAMES "False" REST "True" REST, "ld"},
        {"isDark" NAMES "TRUE" REST, "d"},
        {"is_star" NAMES "1" REST "0" REST, "ld"},
        {"kind" NAMES "1" REST "-1" REST, "ld"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Bodies bodies;
        Status status = {0};
        REQUIRE_OK(parse(cases[i][0], &bodies, &status), &status);
        REQUIRE(bodies.count == strlen(cases[i][1]));
        for (size_t body = 0; body < bodies.count; body++)
            CU_ASSERT_EQUAL(bodies.items[body].dark, cases[i][1][body] == 'd');
        free(bodies.items);
    }
}

static void wrong_files_are_refused(void)
{
    static const char *const cases[][2] = {
        {"# nothing else\n", "in:1: found no bodies"},
        {"1" REST "1 2 0 0 0 0 0 0", "in:2: found 8 columns, expected 9: there is no mass"},
        {"1 2 0 0 0 0 0 0 -1", "in:1: found the mass -1"},
        {"1 3e9 0 0 0 0 0 0 1", "in:1: found the id 3000000000"},
        {"ignore" NAMES "1" REST, "name the column type"},
        {"simple_output = 1\n-1" REST, "in:2: found -1 for ignore"},
        {"simple_output = 0\n0" REST, "expected a header that names each column"},
        {"x,y,z,vx [km/s],vy,vz,mass\n0,0,0,0,0,0,1", "for \"vx\" and none for \"vy\""},
        {"x,y,z,vx,vy,vz,mass (1e10 Msun/h)\n0,0,0,0,0,0,1", "expected it in 222288.47 solMass"},
        {"type" NAMES "0" REST "1" REST, "does not say which bodies are dark"},
        {"type" NAMES "True" REST, "found True or False in the column \"type\""},
        {"dark" NAMES "1" REST "-1" REST, "does not say which bodies are dark"},
        {"dark type" NAMES "1 1" REST, "two columns named \"dark\" and \"type\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Bodies bodies;
        Status status = {0};
        CU_ASSERT_FALSE(parse(cases[i][0], &bodies, &status));
        CHECK_MESSAGE(&status, cases[i][1]);
    }
}

static Text written(const Bodies *bodies, const BodiesOutput *output)
{
    FILE *file = tmpfile();
    REQUIRE(file);
    bodies_write(file, bodies, output);
    return text_of_stream(file);
}

static void the_stock_layout_is_kept(void)
{
    Body items[] = {{{10, 1, 2}, {30, 40, 50}, 0.5, 7, false}, {{12, -3, 1}, {-10, 20, 5}, 2, 8, true}};
    Text text = written(&(Bodies){items, 2}, &(BodiesOutput){.simple = true, .tagged = true});
    const char *start =
        "<bodies>\nsimple_output = 1\nhasMilkyway  = 0\ncenterOfMass = 11.600000, -2.200000, 1.200000,"
        "   centerOfMomentum = -2.000000, 24.000000, 14.000000,\n# ignore \t id                      x ";
    CU_ASSERT_NSTRING_EQUAL(text.data, start, strlen(start));
    CU_ASSERT_PTR_NOT_NULL(strstr(text.data, "mass\n       0,        7,     10.000000000000000,      1.0000"));
    CU_ASSERT_PTR_NOT_NULL(strstr(text.data, "      2.000000000000000\n</bodies>\n"));
    text_free(&text);
}

/* Fifteen decimals hold every bit of a number above 16; ECSV holds every bit of any. */
static double draw(Random *random, bool ecsv)
{
    const double sign = draw_below(random, 2) ? 1 : -1;
    return ecsv ? draw_any_double(random) : sign * random_between(random, 16, 500);
}

static Body draw_body(Random *random, bool ecsv)
{
    Body body = {.id = (int32_t)draw_below(random, INT32_MAX) - 1000};
    double *numbers[] = {&body.position.x, &body.position.y, &body.position.z,
                         &body.velocity.x, &body.velocity.y, &body.velocity.z};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        *numbers[i] = draw(random, ecsv);
    body.mass = fabs(draw(random, ecsv));
    body.dark = draw_below(random, 2);
    return body;
}

static bool same_vector(Vec3 a, Vec3 b)
{
    return same_bits(a.x, b.x) && same_bits(a.y, b.y) && same_bits(a.z, b.z);
}

static void every_output_reads_back(void)
{
    const HistogramParams params = {.phi = 128.79, .theta = 54.39, .psi = 90.7};
    for (uint32_t seed = 0; seed < 160; seed++) {
        const BodiesOutput output = {.simple = seed & 1,
                                     .ecsv = seed & 2,
                                     .tagged = seed & 4,
                                     .params = seed & 8 ? &params : NULL,
                                     .sun = score_settings_default().sun};
        Random random;
        random_start(&random, seed);
        Body items[6];
        const Bodies bodies = {items, 1 + draw_below(&random, COUNT_OF(items))};
        for (size_t i = 0; i < bodies.count; i++)
            items[i] = draw_body(&random, output.ecsv);

        Text text = written(&bodies, &output);
        Bodies back;
        Status status = {0};
        REQUIRE_OK(bodies_parse(&back, &text, NULL, RULES_1_93, &status), &status);
        REQUIRE(back.count == bodies.count);
        for (size_t i = 0; i < back.count; i++) {
            const Body *a = &items[i], *b = &back.items[i];
            CU_ASSERT(same_vector(a->position, b->position) && same_vector(a->velocity, b->velocity));
            CU_ASSERT(same_bits(a->mass, b->mass) && a->id == b->id && a->dark == b->dark);
        }
        free(back.items);
        text_free(&text);
    }
}

SUITE(TEST(the_header_says_which_are_dark), TEST(wrong_files_are_refused), TEST(the_stock_layout_is_kept),
      TEST(every_output_reads_back))
