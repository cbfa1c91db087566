/* Unpacking, encodings, lines and numbers. */
#include <math.h>
#include <string.h>

#include "common/text/lines.h"
#include "common/text/number.h"
#include "tests/fuzz/fuzz.h"

/* Whatever strtod reads as a number, we read as the same one. */
static void compare_with_strtod(Span line)
{
    char *end;
    const double wanted = strtod(line.start, &end);
    double value;
    const bool is_number = number_parse(line, &value);
    if (end == line.end && !isnan(wanted))
        EXPECT(is_number && value == wanted);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Text text;
    if (!fuzz_text(&text, data, size))
        return 0;
    EXPECT(strlen(text.data) == text.size && text.data[text.size - 1] == '\n' && !strchr(text.data, '\r'));
    for (Lines lines = lines_of(&text); lines_next(&lines);) {
        compare_with_strtod(lines.line);
        Span key, list = lines.line;
        lines_setting(&lines, &key, &list);
        double values[2];
        size_t count;
        Status status = {0};
        fuzz_outcome(lines_numbers(&lines, list, "a list", values, 2, &count, &status), &status);
    }
    text_free(&text);
    return 0;
}
