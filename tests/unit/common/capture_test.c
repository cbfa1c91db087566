/* Capture files, and the patterns that pick launches. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/input.h"
#include "common/cl/capture.h"
#include "tests/support/suite.h"

static const double before[] = {1, 2}, after[] = {3, 4};
static const uint32_t count = 2;

static Capture example(void)
{
    return (Capture){
        .device = "device",
        .driver = "driver",
        .recipe = {.name = "program", .source = "source", .defines = "-DA", .variant_defines = "", .group_size = 64},
        .kernel = "kernel",
        .offset = 64,
        .items = 128,
        .group_size = 32,
        .argument_count = 3,
        .buffer_count = 1,
        .arguments = {{ARGUMENT_IN_OUT, 0, NULL, 0},
                      {ARGUMENT_IN, CAPTURE_NO_BUFFER, NULL, 0},
                      {ARGUMENT_VALUE, CAPTURE_NO_BUFFER, &count, sizeof count}},
        .buffers = {{"numbers", sizeof before, sizeof(double), before, after}},
    };
}

static unsigned char *bytes_of(const Capture *capture, size_t *size)
{
    const char *path = "capture_test.capture";
    Status status = {0};
    REQUIRE_OK(capture_write(capture, path, &status), &status);
    Contents file;
    REQUIRE_OK(input_read(path, SIZE_MAX, &file, &status), &status);
    remove(path);
    *size = file.size;
    return file.bytes;
}

static void a_capture_reads_back_and_any_damage_shows(void)
{
    const Capture written = example();
    Capture read;
    Status status = {0};
    size_t size = 0, accepted = 0;
    unsigned char *bytes = bytes_of(&written, &size);
    REQUIRE_OK(capture_parse(&read, bytes, size, &status), &status);
    CU_ASSERT(strcmp(read.recipe.defines, "-DA") == 0 && strcmp(read.kernel, "kernel") == 0);
    CU_ASSERT(read.offset == 64 && read.items == 128 && read.group_size == 32 && read.recipe.group_size == 64);
    CU_ASSERT(read.buffers[0].size == sizeof after &&
              memcmp(read.buffers[0].after, (const char *)after, sizeof after) == 0);
    CU_ASSERT(read.arguments[1].buffer == CAPTURE_NO_BUFFER &&
              memcmp(read.arguments[2].value, &count, sizeof count) == 0);

    for (size_t at = 0; at < size; at++) {
        accepted += capture_parse(&read, bytes, at, &status);
        bytes[at] ^= 0x10;
        accepted += capture_parse(&read, bytes, size, &status);
        bytes[at] ^= 0x10;
    }
    CU_ASSERT_EQUAL(accepted, 0);
    free(bytes);
}

static void a_whole_file_that_is_no_launch_is_refused(void)
{
    Capture cases[] = {example(), example(), example(), example()};
    cases[0].arguments[0].buffer = 1;
    cases[1].group_size = 0;
    cases[2].buffers[0].item_size = 5;
    cases[3].arguments[2].size = 0;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        Capture read;
        Status status = {0};
        size_t size = 0;
        unsigned char *bytes = bytes_of(&cases[i], &size);
        CU_ASSERT(!capture_parse(&read, bytes, size, &status) && strstr(status.message, "do not describe a launch"));
        free(bytes);
    }
}

static void patterns_pick_launches(void)
{
    const char *pattern = "walk:3-5,sort,*:100";
    Status status = {0};
    CU_ASSERT(capture_pattern_check(pattern, &status) && capture_pattern_check(NULL, &status));
    CU_ASSERT(capture_pattern_wants(NULL, "any", 1) && !capture_pattern_wants(NULL, "any", 2));
    CU_ASSERT(capture_pattern_wants(pattern, "walk", 3) && capture_pattern_wants(pattern, "walk", 5));
    CU_ASSERT(!capture_pattern_wants(pattern, "walk", 1) && !capture_pattern_wants(pattern, "walk", 6));
    CU_ASSERT(capture_pattern_wants(pattern, "sort", 1) && !capture_pattern_wants(pattern, "sorted", 1));
    CU_ASSERT(capture_pattern_wants(pattern, "any", 100));

    static const char *const malformed[] = {"", ",", "walk,", "walk:", "walk:0", "walk:5-3", "walk:-1", ":1", "a:1x"};
    for (size_t i = 0; i < sizeof malformed / sizeof *malformed; i++)
        CU_ASSERT(!capture_pattern_check(malformed[i], &status));
}

SUITE(TEST(a_capture_reads_back_and_any_damage_shows), TEST(a_whole_file_that_is_no_launch_is_refused),
      TEST(patterns_pick_launches))
