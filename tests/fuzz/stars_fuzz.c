#include <math.h>

#include "separation/input/stars.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Text text;
    if (!fuzz_text(&text, data, size))
        return 0;
    Catalogue stars;
    Status status = {0};
    if (fuzz_outcome(stars_parse(&stars, &text, NULL, (Pulse){0}, &status), &status)) {
        EXPECT(6 * stars.count <= text.size);
        for (StarColumn column = STAR_R; column <= STAR_B; column++)
            for (size_t i = 0; i < stars.count; i++)
                EXPECT(isfinite(catalogue_column(&stars, column)[i]));
        catalogue_free(&stars);
    }
    text_free(&text);
    return 0;
}
