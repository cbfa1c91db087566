/* Times the reading of star and body files from memory, at three sizes.   usage: bench_reading [MOST_ROWS] */
#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/system.h"
#include "common/maths/random.h"
#include "nbody/format/bodies.h"
#include "separation/input/stars.h"

enum { LONGEST_ROW = 200, REPEATS = 3 };

typedef struct {
    const char *name, *header, *first, *number; /* a row is `first`, then `count` times `number` */
    int count;
    bool stars;
} Form;

static const Form forms[] = {
    {"stars", "", "", " %f", 3, true},
    {"stars, CSV with 17 digits", "name,l,b,r\r\n", "a star", ",%.17g", 3, true},
    {"bodies, simple output", "simple_output = 1\n", "       0,        1", ", %22.15f", 7, false},
};

static size_t fill(char *bytes, const Form *form, size_t rows)
{
    Random random;
    random_start(&random, 1);
    char *end = bytes + sprintf(bytes, "%s", form->header);
    for (size_t row = 0; row < rows; row++) {
        end += sprintf(end, "%s", form->first);
        for (int i = 0; i < form->count; i++)
            end += sprintf(end, form->number, random_between(&random, 1, 90));
        *end++ = '\n';
    }
    return (size_t)(end - bytes);
}

static bool read_once(const Form *form, const char *bytes, size_t size, Status *status)
{
    Text text;
    Catalogue stars = {0};
    Bodies bodies = {0};
    const bool ok = text_from_bytes(&text, form->name, bytes, size, TEXT_LIMIT_TABLE, status) &&
                    (form->stars ? stars_parse(&stars, &text, NULL, (Pulse){0}, status)
                                 : bodies_parse(&bodies, &text, NULL, RULES_1_93, status));
    catalogue_free(&stars);
    free(bodies.items);
    text_free(&text);
    return ok;
}

static bool measure(const Form *form, size_t rows, Status *status)
{
    char *bytes = array_new(rows + 1, LONGEST_ROW, "rows", status);
    if (!bytes)
        return false;
    const size_t size = fill(bytes, form, rows);
    double best = INFINITY;
    bool ok = true;
    for (int repeat = 0; ok && repeat < REPEATS; repeat++) {
        const double start = system_cpu_seconds();
        ok = read_once(form, bytes, size, status);
        best = fmin(best, system_cpu_seconds() - start);
    }
    free(bytes);
    if (ok)
        printf("%-28s %10zu %10.3f %16.2f\n", form->name, rows, best, (double)rows / best / 1e6);
    return ok;
}

int main(int argc, char **argv)
{
    const size_t most = argc > 1 ? strtoul(argv[1], NULL, 10) : 1000000;
    Status status = {0};
    printf("%-28s %10s %10s %16s\n", "file", "rows", "CPU s", "million rows/s");
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        for (size_t divisor = 100; divisor > 0; divisor /= 10) {
            if (!measure(&forms[i], most / divisor, &status)) {
                fprintf(stderr, "%s\n", status.message);
                return EXIT_FAILURE;
            }
        }
    }
    return EXIT_SUCCESS;
}
