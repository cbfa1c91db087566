#include <math.h>
#include <stdlib.h>

#include "nbody/format/catalogue.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Text text;
    if (!fuzz_text(&text, data, size))
        return 0;
    Stars stars;
    Status status = {0};
    if (fuzz_outcome(catalogue_parse(&stars, &text, NULL, &status), &status)) {
        EXPECT(stars.count > 0);
        for (const Star *star = stars.items; star < stars.items + stars.count; star++)
            EXPECT(isfinite(star->seen.ra) && fabs(star->seen.dec) <= 90 && star->weight >= 0 &&
                   !(star->seen.distance <= 0) && star->error.radial_velocity >= 0);
        free(stars.items);
    }
    text_free(&text);
    return 0;
}
