/* Both programs' command lines. Each line of the input is one word. */
#include <string.h>

#include "common/fit/plan.h"
#include "nbody/run/options.h"
#include "nbody/run/program.h"
#include "separation/run/options.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_WORDS = 1024 };

static void parse(const Syntax *syntax, int argc, const char *const *argv, void *own)
{
    SharedOptions shared;
    Status status = {0};
    if (!fuzz_outcome(flags_parse(syntax, argc, argv, own, &shared, &status), &status))
        return;
    EXPECT(shared.parameters.count < (size_t)argc);
    for (size_t i = 0; i < shared.parameters.count; i++)
        EXPECT(shared.parameters.items[i] != NULL);

    static const FitParameter parameters[] = {{.name = "mass", .value = 1}, {.name = "angle", .period = 360}};
    FitPlan plan;
    if (fuzz_outcome(plan_make(&plan, &shared.fit, parameters, 2, true, &status), &status))
        for (size_t axis = 0; axis < plan.scan_axes; axis++)
            EXPECT(plan.scan[axis].parameter < 2 && plan.scan[axis].steps <= plan_scan_size(&plan));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *words = calloc(size + 1, 1);
    EXPECT(words);
    memcpy(words, data, size);
    const char *argv[MOST_WORDS + 1] = {"program"};
    int argc = 1;
    for (char *word = words; word && size > 0 && argc < MOST_WORDS;) {
        argv[argc++] = word;
        if ((word = strchr(word, '\n')))
            *word++ = '\0';
    }

    NbodyOptions nbody = nbody_default_options();
    parse(&nbody_program.syntax, argc, argv, &nbody);
    const Syntax syntax = options_syntax();
    Options separation = options_defaults();
    parse(&syntax, argc, argv, &separation);
    free(words);
    return 0;
}
