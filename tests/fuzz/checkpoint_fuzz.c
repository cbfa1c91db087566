/* The input is tried as a whole file, and as the unpacked fields of one, which mutation could hardly reach through
 * the compression. */
#include <string.h>
#include <zlib.h>

#include "common/checkpoint/container.h"
#include "tests/fuzz/fuzz.h"

static void read_fields(Checkpoint *reader)
{
    size_t count = 0;
    bool flag = false;
    struct {
        double pair[2];
        char between;
    } items[4];
    checkpoint_bool(reader, "flag", &flag);
    checkpoint_size(reader, "count", &count, 4);
    EXPECT(count <= 4);
    checkpoint_strided(reader, "items", items, 2, count, sizeof *items);
}

static void read_file(const uint8_t *data, size_t size)
{
    CheckpointLabel label;
    if (checkpoint_examine(data, size, &label) == CHECKPOINT_SOUND)
        EXPECT(strlen(label.program) <= CHECKPOINT_PROGRAM_SIZE);

    Status status = {0};
    Checkpoint *lister = checkpoint_reader(data, size, &status), *reader = checkpoint_reader(data, size, &status);
    EXPECT(lister && reader);
    fuzz_outcome(checkpoint_list(lister, stderr, &status), &status);
    read_fields(reader);
    fuzz_outcome(checkpoint_ok(reader, &status), &status);
    checkpoint_free(lister);
    checkpoint_free(reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_file(data, size);

    enum { CHECKSUM_SIZE = 4 };
    uLongf packed = compressBound(size);
    uint8_t *file = calloc(CHECKPOINT_HEADER_SIZE + packed + CHECKSUM_SIZE, 1);
    EXPECT(file && compress2(file + CHECKPOINT_HEADER_SIZE, &packed, data, size, Z_NO_COMPRESSION) == Z_OK);
    read_file(file, CHECKPOINT_HEADER_SIZE + packed + CHECKSUM_SIZE);
    free(file);
    return 0;
}
