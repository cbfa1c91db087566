/* Captured launches, and the patterns that choose them. */
#include <string.h>
#include <zlib.h>

#include "common/cl/capture.h"
#include "tests/fuzz/fuzz.h"

enum { CHECKSUM_SIZE = 8 };

static void expect_within(const void *part, size_t part_size, const uint8_t *file, size_t size)
{
    const uintptr_t offset = (uintptr_t)part - (uintptr_t)file;
    EXPECT(part_size == 0 || (offset <= size && part_size <= size - offset));
}

static void read_capture(const uint8_t *file, size_t size)
{
    Capture capture;
    Status status = {0};
    if (!fuzz_outcome(capture_parse(&capture, file, size, &status), &status))
        return;
    expect_within(capture.kernel, strlen(capture.kernel), file, size);
    expect_within(capture.recipe.source, strlen(capture.recipe.source), file, size);
    for (size_t i = 0; i < capture.buffer_count; i++) {
        expect_within(capture.buffers[i].before, capture.buffers[i].size, file, size);
        expect_within(capture.buffers[i].after, capture.buffers[i].size, file, size);
    }
    for (const CapturedArgument *at = capture.arguments; at < capture.arguments + capture.argument_count; at++) {
        expect_within(at->value, at->size, file, size);
        EXPECT(at->buffer < capture.buffer_count || at->buffer == CAPTURE_NO_BUFFER);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *file = calloc(size + CHECKSUM_SIZE, 1);
    EXPECT(file);
    memcpy(file, data, size);
    Status status = {0};
    if (fuzz_outcome(capture_pattern_check((const char *)file, &status), &status))
        capture_pattern_wants((const char *)file, "walk", size);

    read_capture(data, size);
    /* Mutation would never find the right checksum. */
    const uint64_t checksum = crc32_z(0, data, size);
    for (size_t i = 0; i < CHECKSUM_SIZE; i++)
        file[size + i] = (uint8_t)(checksum >> 8 * i);
    read_capture(file, size + CHECKSUM_SIZE);
    free(file);
    return 0;
}
