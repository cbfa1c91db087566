#include "common/text/text.h"

#include <string.h>

#include "common/base/array.h"
#include "common/text/lines.h"
#include "tests/support/texts.h"

typedef struct {
    const char *bytes;
    size_t size;
    const char *outcome;
} Case;

#define BYTES(string) string, sizeof(string) - 1

/* What gzip makes of "a\n", and of 1000 of the letter a. */
#define GZIP_LINE "\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\x03\x4b\xe4\x02\x00\x07\xa1\xea\xdd\x02\x00\x00\x00"
#define GZIP_THOUSAND                                                                                                  \
    "\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\x03\x4b\x4c\x1c\x05\xa3\x60\x14\x0c\x77\x00\x00\x03\xda\x38\x9a\xe8\x03\x00" \
    "\x00"

static void encodings_and_line_ends_are_normalised(void)
{
    static const Case cases[] = {
        {BYTES("a\r\nb\rc\n\rd"), "a\nb\nc\n\nd\n"},
        {BYTES("\xef\xbb\xbfx"), "x\n"},
        {BYTES("x\r\n\x1a"), "x\n"},
        {BYTES("# \xe9\n"), "# \xe9\n"},
        {BYTES("\xff\xfex\0\r\0\n\0\x12\x22"), "x\n\xe2\x88\x92\n"},
        {BYTES("\xfe\xff\0x"), "x\n"},
        {BYTES("x\0y\0"), "xy\n"},
        {BYTES("\0x\0y"), "xy\n"},
        {BYTES("\xff\xfe\0\0x\0\0\0"), "x\n"},
        {BYTES(GZIP_LINE), "a\n"},
        {BYTES(GZIP_LINE GZIP_LINE "\0\0"), "a\na\n"},
        {BYTES(GZIP_LINE "\0\0" GZIP_LINE), "a\na\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Text text;
        Status status = {0};
        REQUIRE_OK(text_from_bytes(&text, "in", cases[i].bytes, cases[i].size, 100, &status), &status);
        CU_ASSERT_STRING_EQUAL(text.data, cases[i].outcome);
        CU_ASSERT_EQUAL(text.size, strlen(cases[i].outcome));
        text_free(&text);
    }
}

static void what_is_not_text_is_named(void)
{
    static const Case cases[] = {
        {BYTES(""), "in: found an empty file"},
        {BYTES("\xef\xbb\xbf \r\n"), "in: found an empty file"},
        {BYTES("one\ntwo\0"), "in:2: found binary data"},
        {BYTES("PK\3\4..."), "zip archive"},
        {BYTES("\x1bLuaQ"), "byte code"},
        {BYTES("\xff\xfex\0\0\xd8"), "damaged UTF-16LE at byte 4"},
        {GZIP_LINE, sizeof GZIP_LINE - 3, "ends too soon"},
        {BYTES(GZIP_LINE "\x1f"), "ends too soon"},
        {BYTES(GZIP_LINE "junk"), "damaged gzip"},
        {BYTES(GZIP_THOUSAND), "limit"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Text text;
        Status status = {0};
        CU_ASSERT_FALSE(text_from_bytes(&text, "in", cases[i].bytes, cases[i].size, 100, &status));
        CHECK_MESSAGE(&status, cases[i].outcome);
    }
}

static void paths_that_are_not_files_are_named(void)
{
    Text text;
    Status status = {0};
    CU_ASSERT_FALSE(text_load(&text, SOURCE_DIR, TEXT_LIMIT_SMALL, &status));
    CHECK_MESSAGE(&status, "found a folder");
    CU_ASSERT_FALSE(text_load(&text, SOURCE_DIR "/absent", TEXT_LIMIT_SMALL, &status));
    CHECK_MESSAGE(&status, "cannot open");
    CU_ASSERT_FALSE(text_load(&text, "/dev/zero", 1 << 20, &status));
    CHECK_MESSAGE(&status, "more than 1 MiB");
}

static void lines_keep_their_numbers(void)
{
    Text text = text_of_string("# note\n\n  first,,\r\n;;;\n\"# quoted, note\"\nlast");
    Lines lines = lines_of(&text);
    CU_ASSERT(lines_next(&lines) && lines.number == 3 && span_is(lines.line, "FIRST"));
    CU_ASSERT(lines_next(&lines) && lines.number == 6 && span_is(lines.line, "last"));
    CU_ASSERT(!lines_next(&lines) && lines.number == 6);
    text_free(&text);
}

static void settings_survive_spreadsheets(void)
{
    Text text = text_of_string("n=5\nN : 5 # note\n\"n = 5\",,\nn;=;5\n\"n\",\"=\",\"5\"\n");
    for (Lines lines = lines_of(&text); lines_next(&lines);) {
        Span key, value;
        CU_ASSERT(lines_setting(&lines, &key, &value) && span_is(key, "n") && span_is(value, "5"));
    }
    text_free(&text);
}

static void lists_take_any_separator(void)
{
    Text text = text_of_string("1.5, -2, 3\n1.5 -2\t3\n1,5; -2; 3\n1.5,-2,3\n\"1,5\",\"-2\",\"3\" # note\n");
    for (Lines lines = lines_of(&text); lines_next(&lines);) {
        double values[2];
        size_t count;
        Status status = {0};
        REQUIRE_OK(lines_numbers(&lines, lines.line, "it", values, COUNT_OF(values), &count, &status), &status);
        CU_ASSERT(count == 3 && values[0] == 1.5 && values[1] == -2);
    }
    text_free(&text);
}

SUITE(TEST(encodings_and_line_ends_are_normalised), TEST(what_is_not_text_is_named),
      TEST(paths_that_are_not_files_are_named), TEST(lines_keep_their_numbers), TEST(settings_survive_spreadsheets),
      TEST(lists_take_any_separator))
