/* Stands in for libFuzzer: runs a target on each file named, whole and cut short at many places. */
#include <string.h>

#include "tests/fuzz/fuzz.h"

enum { LARGEST_SEED = 1 << 16, CUTS = 64 };

/* From an allocation of its own size, so that a sanitizer sees a read past its end. */
static void run(const uint8_t *data, size_t size)
{
    uint8_t *copy = malloc(size + (size == 0));
    EXPECT(copy);
    LLVMFuzzerTestOneInput(memcpy(copy, data, size), size);
    free(copy);
}

int main(int argc, char **argv)
{
    static uint8_t seed[LARGEST_SEED];
    EXPECT(argc > 1);
    for (int i = 1; i < argc; i++) {
        puts(argv[i]);
        FILE *file = fopen(argv[i], "rb");
        EXPECT(file);
        const size_t size = fread(seed, 1, sizeof seed, file);
        EXPECT(feof(file));
        fclose(file);
        for (size_t cut = 0; cut <= CUTS; cut++)
            run(seed, size * cut / CUTS);
    }
    return EXIT_SUCCESS;
}
