#include "tests/fuzz/fuzz.h"

enum { MOST_UNPACKED = 1 << 18 };

void fuzz_stop(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: expected %s\n", file, line, condition);
    abort();
}

bool fuzz_outcome(bool accepted, const Status *status)
{
    EXPECT(accepted || status->message[0] != '\0');
    return accepted;
}

bool fuzz_text(Text *text, const uint8_t *data, size_t size)
{
    Status status = {0};
    return fuzz_outcome(text_from_bytes(text, "in", data, size, MOST_UNPACKED, &status), &status);
}

FILE *fuzz_stream(void)
{
    FILE *stream = tmpfile();
    EXPECT(stream);
    return stream;
}

Text fuzz_read_back(FILE *stream)
{
    const long size = ftell(stream);
    EXPECT(size > 0 && fseek(stream, 0, SEEK_SET) == 0);
    char *bytes = malloc((size_t)size);
    EXPECT(bytes && fread(bytes, 1, (size_t)size, stream) == (size_t)size);
    fclose(stream);
    Text text;
    Status status = {0};
    EXPECT(text_from_bytes(&text, "out", bytes, (size_t)size, TEXT_LIMIT_SMALL, &status));
    free(bytes);
    return text;
}
