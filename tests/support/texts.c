#include "tests/support/texts.h"

#include <stdlib.h>
#include <string.h>

static Text text_of_bytes(const char *bytes, size_t size)
{
    Text text;
    Status status = {0};
    REQUIRE_OK(text_from_bytes(&text, "in", bytes, size, TEXT_LIMIT_SMALL, &status), &status);
    return text;
}

Text text_of_string(const char *string)
{
    return text_of_bytes(string, strlen(string));
}

Text text_of_stream(FILE *file)
{
    const long size = ftell(file);
    REQUIRE(size > 0 && !ferror(file) && fseek(file, 0, SEEK_SET) == 0);
    char *bytes = malloc((size_t)size);
    REQUIRE(bytes);
    const Text text = text_of_bytes(bytes, fread(bytes, 1, (size_t)size, file));
    free(bytes);
    fclose(file);
    return text;
}

void texts_check_message(const Status *status, const char *part, const char *file, unsigned line)
{
    char report[2 * sizeof status->message];
    snprintf(report, sizeof report, "[%s] should have [%s]", status->message, part);
    CU_assertImplementation(strstr(status->message, part) != NULL, line, report, file, "", CU_FALSE);
}

bool same_bits(double a, double b)
{
    return a == b && !signbit(a) == !signbit(b);
}

uint32_t draw_below(Random *random, uint32_t end)
{
    return (uint32_t)(random_close_open(random) * end);
}

double draw_any_double(Random *random)
{
    const double sign = draw_below(random, 2) ? 1 : -1;
    const double significand = random_one_to_two(random);
    return ldexp(sign * significand, (int)draw_below(random, 2098) - 1074);
}
