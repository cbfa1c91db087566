#include "nbody/format/bodies.h"
#include "tests/fuzz/fuzz.h"

static void check_round_trip(const Bodies *bodies, bool ecsv)
{
    FILE *stream = fuzz_stream();
    bodies_write(stream, bodies, &(BodiesOutput){.simple = true, .ecsv = ecsv});
    Text text = fuzz_read_back(stream);
    Bodies back;
    Status status = {0};
    EXPECT(bodies_parse(&back, &text, NULL, RULES_NEWEST, &status) && back.count == bodies->count);
    for (size_t i = 0; i < back.count; i++) {
        const Body *a = &bodies->items[i], *b = &back.items[i];
        EXPECT(a->mass >= 0 && isfinite(a->mass) && a->id == b->id && a->dark == b->dark);
        EXPECT(!ecsv || (a->mass == b->mass && a->position.x == b->position.x));
    }
    free(back.items);
    text_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Text text;
    if (!fuzz_text(&text, data, size))
        return 0;
    Bodies bodies;
    Status status = {0};
    if (fuzz_outcome(bodies_parse(&bodies, &text, NULL, size % 4 < 2 ? RULES_1_93 : RULES_NEWEST, &status), &status)) {
        EXPECT(bodies.count > 0);
        check_round_trip(&bodies, size % 2);
        free(bodies.items);
    }
    text_free(&text);
    return 0;
}
