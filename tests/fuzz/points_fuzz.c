#include <math.h>

#include "common/base/array.h"
#include "common/fit/points.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const FitParameter parameters[] = {
        {.name = "p1", .value = 1}, {.name = "p2", .value = NAN}, {.name = "mu_1", .unit = "deg", .value = 2}};
    Text text;
    if (!fuzz_text(&text, data, size))
        return 0;
    EXPECT(points_count_parameters(&text, 1) >= 1);
    Points points;
    Status status = {0};
    if (fuzz_outcome(points_read(&points, &text, parameters, COUNT_OF(parameters), &status), &status))
        for (size_t row = 0; row < points.count; row++) {
            double values[] = {1, NAN, 2};
            points_get(&points, row, values, &(uint32_t){0});
            EXPECT(isfinite(values[0]) && isfinite(values[1]) && isfinite(values[2]));
        }
    points_free(&points);
    text_free(&text);
    return 0;
}
