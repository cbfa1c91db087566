/* Separation's parameter files in both forms; so also the Lua sandbox, on a small budget. */
#include "separation/input/parameters.h"
#include "tests/fuzz/fuzz.h"

static bool parse(ParameterFile *file, const Text *text, Status *status)
{
    return parameters_parse(file, text, &(SandboxOptions){.budget_scale = 1e-3}, NULL, 0, status);
}

static void check_round_trip(const ParameterFile *file, const Text *text)
{
    FILE *stream = fuzz_stream();
    parameters_write(stream, file, text, &file->model);
    Text written = fuzz_read_back(stream);
    ParameterFile back;
    Status status = {0};
    EXPECT(parse(&back, &written, &status) && back.model.stream_count == file->model.stream_count);
    double before[MAX_PARAMETERS], after[MAX_PARAMETERS];
    model_get_parameters(&file->model, before);
    model_get_parameters(&back.model, after);
    for (size_t i = 0; i < model_parameter_count(&file->model); i++)
        EXPECT(before[i] == after[i]);
    parameters_free(&back);
    text_free(&written);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Text text;
    if (!fuzz_text(&text, data, size))
        return 0;
    ParameterFile file;
    Status status = {0};
    if (fuzz_outcome(parse(&file, &text, &status) && parameters_check(&file, &text, &status), &status))
        check_round_trip(&file, &text);
    parameters_free(&file);
    text_free(&text);
    return 0;
}
