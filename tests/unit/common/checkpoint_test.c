#include <stdlib.h>
#include <string.h>

#include "common/checkpoint/container.h"
#include "common/maths/maths.h"
#include "tests/support/suite.h"

enum { MANY = 3000, FEW = 5 };

typedef struct {
    double pair[2];
    int untouched;
} Item;

typedef struct {
    bool flag;
    uint64_t integer;
    double real;
    size_t count;
    Item items[MANY];
} State;

static const CheckpointLabel label = {"program", 7, {0x0123456789abcdef}};

static void transfer(Checkpoint *checkpoint, State *state)
{
    checkpoint_bool(checkpoint, "flag", &state->flag);
    checkpoint_integer(checkpoint, "integer", &state->integer);
    checkpoint_double(checkpoint, "real", &state->real);
    checkpoint_size(checkpoint, "count", &state->count, MANY);
    checkpoint_strided(checkpoint, "items", state->items[0].pair, 2, state->count, sizeof(Item));
}

static State sample(size_t count)
{
    State state = {true, UINT64_MAX - 1, -0.0, count, {{{0}, 0}}};
    for (size_t i = 0; i < count; i++)
        state.items[i] = (Item){{maths_sin((double)i), 1e-310 * (double)i}, 1};
    return state;
}

static unsigned char *write_sample(size_t count, size_t *size)
{
    Status status = {0};
    State state = sample(count);
    FILE *file = tmpfile();
    REQUIRE(file);
    Checkpoint *writer = checkpoint_writer(file, &label, &status);
    REQUIRE_OK(writer, &status);
    transfer(writer, &state);
    REQUIRE_OK(checkpoint_end_writing(writer, &status), &status);
    checkpoint_free(writer);

    *size = (size_t)ftell(file);
    unsigned char *bytes = malloc(*size);
    REQUIRE(bytes && fseek(file, 0, SEEK_SET) == 0 && fread(bytes, 1, *size, file) == *size);
    fclose(file);
    return bytes;
}

static void fields_come_back_bit_for_bit(void)
{
    Status status = {0};
    State expected = sample(MANY), read = {0};
    CheckpointLabel found;
    size_t size;
    unsigned char *bytes = write_sample(MANY, &size);

    CU_ASSERT_EQUAL(checkpoint_examine(bytes, size, &found), CHECKPOINT_SOUND);
    CU_ASSERT(strcmp(found.program, "program") == 0 && found.physics_revision == 7);
    CU_ASSERT_EQUAL(memcmp(bytes, "HALOCKPT\1\0\0\0\7\0\0\0\xef\xcd\xab\x89\x67\x45\x23\x01program", 32), 0);
    Checkpoint *reader = checkpoint_reader(bytes, size, &status);
    transfer(reader, &read);
    CU_ASSERT(checkpoint_ok(reader, &status));
    CU_ASSERT(read.flag && read.integer == expected.integer && signbit(read.real) && read.count == MANY);
    for (size_t i = 0; i < MANY; i++)
        CU_ASSERT(read.items[i].pair[0] == expected.items[i].pair[0] &&
                  read.items[i].pair[1] == expected.items[i].pair[1] && read.items[i].untouched == 0);
    checkpoint_free(reader);
    free(bytes);
}

static void newer_fields_and_longer_lists_read_as_off(void)
{
    Status status = {0};
    State read = {0};
    double list[] = {1, 2, 3};
    size_t size;
    unsigned char *bytes = write_sample(FEW, &size);
    Checkpoint *reader = checkpoint_reader(bytes, size, &status);

    CU_ASSERT_EQUAL(checkpoint_label(reader)->physics_revision, 7);
    CU_ASSERT(!checkpoint_has(reader, "newer", true) && checkpoint_has(reader, "flag", false));
    checkpoint_bool(reader, "flag", &read.flag);
    checkpoint_integer(reader, "integer", &read.integer);
    checkpoint_growing_list(reader, "real", list, 3);
    CU_ASSERT(read.flag && signbit(list[0]) && list[0] == 0 && list[1] == 0 && list[2] == 0);
    checkpoint_size(reader, "count", &read.count, MANY);
    CU_ASSERT(checkpoint_ok(reader, &status) && read.count == FEW);

    checkpoint_growing_list(reader, "items", list, 3);
    CU_ASSERT_FALSE(checkpoint_ok(reader, &status));
    CU_ASSERT_PTR_NOT_NULL(strstr(status.message, "has 10 values, not 3"));
    checkpoint_free(reader);
    free(bytes);
}

/* Even a reader that is given unsound bytes must stay within them. */
static void check_is_unsound(const unsigned char *bytes, size_t size)
{
    Status status = {0};
    CheckpointLabel found;
    static State state;
    unsigned char *copy = malloc(size + (size == 0));
    REQUIRE(copy);
    memcpy(copy, bytes, size);

    CU_ASSERT_NOT_EQUAL(checkpoint_examine(copy, size, &found), CHECKPOINT_SOUND);
    Checkpoint *reader = checkpoint_reader(copy, size, &status);
    transfer(reader, &state);
    checkpoint_list(reader, NULL, &status);
    checkpoint_free(reader);
    free(copy);
}

static void every_truncation_and_flipped_bit_is_noticed(void)
{
    size_t size;
    unsigned char *bytes = write_sample(FEW, &size);
    for (size_t length = 0; length < size; length++)
        check_is_unsound(bytes, length);
    for (size_t bit = 0; bit < 8 * size; bit++) {
        bytes[bit / 8] ^= (unsigned char)(1U << bit % 8);
        check_is_unsound(bytes, size);
        bytes[bit / 8] ^= (unsigned char)(1U << bit % 8);
    }
    free(bytes);
}

static void a_field_that_does_not_fit_is_refused(void)
{
    static const char *const messages[] = {"lacks the field 'other'", "lacks the field 'flag'", "has 1 values, not 2",
                                           "is 1, more than 0"};
    size_t size;
    unsigned char *bytes = write_sample(FEW, &size);

    for (int mistake = 0; mistake < 4; mistake++) {
        Status status = {0};
        Checkpoint *reader = checkpoint_reader(bytes, size, &status);
        uint64_t integers[2] = {9, 9};
        size_t count = 0;
        double real = 9;

        if (mistake == 0)
            checkpoint_integer(reader, "other", integers);
        else if (mistake == 1)
            checkpoint_double(reader, "flag", &real);
        else if (mistake == 2)
            checkpoint_integers(reader, "flag", integers, 2);
        else
            checkpoint_size(reader, "flag", &count, 0);
        checkpoint_integer(reader, "integer", integers);
        CU_ASSERT(!checkpoint_ok(reader, &status) && strstr(status.message, messages[mistake]));
        CU_ASSERT(integers[0] == 9 && real == 9 && count == 0);
        checkpoint_free(reader);
    }
    free(bytes);
}

SUITE(TEST(fields_come_back_bit_for_bit), TEST(every_truncation_and_flipped_bit_is_noticed),
      TEST(a_field_that_does_not_fit_is_refused), TEST(newer_fields_and_longer_lists_read_as_off))
