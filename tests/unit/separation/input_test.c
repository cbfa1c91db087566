/* Star files and parameter files, from memory. */
#include <stdlib.h>

#include "common/base/array.h"
#include "separation/input/parameters.h"
#include "separation/input/stars.h"
#include "tests/support/texts.h"

#define CASES SOURCE_DIR "/tests/conformance/separation/"

static bool parse_stars(const char *string, Catalogue *stars, Status *status)
{
    Text text = text_of_string(string);
    const bool ok = stars_parse(stars, &text, NULL, (Pulse){0}, status);
    text_free(&text);
    return ok;
}

static void stars_are_read_however_they_are_laid_out(void)
{
    static const char *const files[] = {
        "2\n10 20 30\n40 50 60\n",
        "10 20 30\n40 50 60\n",
        "2 10 20 30 40 50 60",
        "2 10 20 30\n40 50 60",
        "2\n10 20 30 40 50 60\n",
        "2\n10\n20\n30\n40\n50\n60\n",
        "2\n10 20\n30 40\n50 60\n",
        "2\n10 20 30 40\n50 60\n",
        "2\n10 20 30\n40 50\n60\n",
        "2\n10 20 30\n40 50 60\n70 80 90\n",
        "2\n10 20 30 0.5\n40 50 60 0.7\n",
        "count = 2\nr,id,glat,glon\n30,1,20,10\n60,2,50,40\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        Status status = {0};
        Catalogue stars;
        REQUIRE_OK(parse_stars(files[i], &stars, &status), &status);
        REQUIRE(stars.count == 2);
        for (size_t star = 0; star < 2; star++) {
            CU_ASSERT(catalogue_column(&stars, STAR_L)[star] == 10.0 + 30.0 * (double)star);
            CU_ASSERT(catalogue_column(&stars, STAR_B)[star] == 20.0 + 30.0 * (double)star);
            CU_ASSERT(catalogue_column(&stars, STAR_R)[star] == 30.0 + 30.0 * (double)star);
        }
        catalogue_free(&stars);
    }
}

static void bad_stars_are_refused_with_their_line(void)
{
    static const char *const rows[][2] = {
        {"3\n10 20 30\n40 50 60\n", "in:1: found 2 stars, expected the 3"},
        {"3\n10 20 30 1\n40 50 60 2\n", "in:1: found 2 stars"},
        {"2\n", "in:1: found 0 stars"},
        {"2\n10 20 30\n40 50\n", "in:3: found 2 columns"},
        {"10 20 30\n40 50 60 70\n", "in:2: found 4 columns, expected 3"},
        {"2\n10 20 30\n40 nan 60\n", "in:3: found \"nan\""},
        {"2\n10 20 30 40 five 60\n", "in:2: found \"five\""},
        {"2.5\n10 20 30\n", "in:1: found \"2.5\", expected a count"},
        {"-1\n10 20 30\n", "expected a count"},
        {"99999999\n10 20 30\n", "found 1 star, expected the 99999999"},
        {"only a title\n", "found no stars"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Status status = {0};
        Catalogue stars;
        CU_ASSERT_FALSE(parse_stars(rows[i][0], &stars, &status));
        CHECK_MESSAGE(&status, rows[i][1]);
    }
}

static Text load(const char *path)
{
    Status status = {0};
    Text text = {0};
    REQUIRE_OK(text_load(&text, path, TEXT_LIMIT_SMALL, &status), &status);
    return text;
}

static bool parse(ParameterFile *file, const Text *text, Status *status)
{
    return parameters_parse(file, text, &(SandboxOptions){0}, NULL, 0, status);
}

static void a_text_file_keeps_its_ranges(void)
{
    Status status = {0};
    Text text = load(CASES "bundle-edge-values/model.txt");
    ParameterFile file;
    REQUIRE_OK(parse(&file, &text, &status), &status);
    CU_ASSERT(file.flag_count == 8);
    CU_ASSERT(file.ranges[0].optimise && file.ranges[0].min == 0.9);
    CU_ASSERT(file.ranges[1].min == 0.25 && file.ranges[1].max == 1.5);
    CU_ASSERT(file.ranges[2].min == -8.0 && file.ranges[3].max == 232.0 && file.ranges[7].max == 25.0);
    parameters_free(&file);
    text_free(&text);
}

static void bad_text_files_are_refused_with_their_line(void)
{
    static const char *const rows[][3] = {
        {"background_weight: 0.9972", "background_weight: 2", "in:2: found a background weight of 2"},
        {"0.8, 4.4", "0.8, 0", "in:18: stream 1: found sigma = 0"},
        {"0.8, 4.4", "0.8", "in:18: found 4 numbers, expected the 5"},
        {"0.8, 4.4", "0.8, wide", "in:18: found \"wide\""},
        {"[4]: 1.0, 0.61, 12.0, 1.0", "[3]: 1.0, 0.61, 12.0", "in:7: found 3 numbers, expected at least 4"},
        {"number_streams: 1", "number_streams: 2", "in:23: found \"convolve: 120\", expected 'stream_weight'"},
        {"number_streams: 1", "number_streams: 1e9", "in:12: found 1e+09 streams"},
        {"convolve: 120", "convolve: 121", "in:23: found convolve 121"},
        {"sgr_coordinates: 0", "sgr_coordinates: 1", "in:24: found sgr_coordinates 1"},
        {"wedge: 14", "wedge: 0", "in:25: found wedge 0"},
        {"232.0, 24", "232.0, 0.9", "in:27: found 0.9 steps in mu"},
        {"number_cuts: 0", "number_cuts: 1", "found the end of the file, expected 'r_cut'"},
    };
    Text good = load(CASES "bundle-edge-values/model.txt");
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *place = strstr(good.data, rows[i][0]);
        REQUIRE(place);
        char changed[4096];
        snprintf(changed, sizeof changed, "%.*s%s%s", (int)(place - good.data), good.data, rows[i][1],
                 place + strlen(rows[i][0]));
        Status status = {0};
        Text text = text_of_string(changed);
        ParameterFile file;
        CU_ASSERT_FALSE(parse(&file, &text, &status) && parameters_check(&file, &text, &status));
        CHECK_MESSAGE(&status, rows[i][2]);
        parameters_free(&file);
        text_free(&text);
    }
    text_free(&good);
}

static Digest digest_of(const ParameterFile *file)
{
    Digest digest = {0};
    survey_digest(&file->survey, &digest);
    model_digest(&file->model, &digest);
    digest_integer(&digest, file->flag_count);
    return digest;
}

static void written_files_read_back_to_the_bit(void)
{
    static const char *const paths[] = {CASES "south-cuts/model.txt",        CASES "text-versioned/model.txt",
                                        CASES "text-short-header/model.txt", CASES "aux-term/model.lua",
                                        CASES "lua-script/model.lua",        CASES "no-streams/model.lua"};
    Random random;
    random_start(&random, 1);
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        Status status = {0};
        Text text = load(paths[i]);
        ParameterFile file, again;
        REQUIRE_OK(parse(&file, &text, &status), &status);
        double values[MAX_PARAMETERS];
        for (size_t k = 0; k < model_parameter_count(&file.model); k++)
            values[k] = draw_any_double(&random);
        model_set_parameters(&file.model, values);
        FILE *stream = tmpfile();
        REQUIRE(stream);
        parameters_write(stream, &file, &text, &file.model);
        Text written = text_of_stream(stream);
        REQUIRE_OK(parse(&again, &written, &status), &status);
        CU_ASSERT(digest_of(&again).value == digest_of(&file).value);
        parameters_free(&again);
        parameters_free(&file);
        text_free(&written);
        text_free(&text);
    }
}

SUITE(TEST(stars_are_read_however_they_are_laid_out), TEST(bad_stars_are_refused_with_their_line),
      TEST(a_text_file_keeps_its_ranges), TEST(bad_text_files_are_refused_with_their_line),
      TEST(written_files_read_back_to_the_bit))
