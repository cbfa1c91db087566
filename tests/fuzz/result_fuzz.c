#include "common/result/file.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Text text;
    if (!fuzz_text(&text, data, size))
        return 0;
    Result result;
    Status status = {0};
    if (fuzz_outcome(result_parse(&result, &text, &status), &status))
        result_print_tags(&result, stderr);
    result_free(&result);
    text_free(&text);
    return 0;
}
