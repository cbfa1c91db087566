#include "separation/input/parameters.h"

#include <stdlib.h>

#include "separation/input/forms.h"

bool parameters_parse(ParameterFile *out, const Text *text, const SandboxOptions *sandbox, const char *const *arguments,
                      size_t argument_count, Status *status)
{
    *out = (ParameterFile){0};
    const bool ok = text_form_matches(text) ? text_form_parse(out, text, status)
                                            : lua_form_parse(out, text, sandbox, arguments, argument_count, status);
    if (!ok)
        parameters_free(out);
    return ok;
}

void parameters_free(ParameterFile *file)
{
    free(file->survey.areas);
    free(file->ranges);
    model_free(&file->model);
    *file = (ParameterFile){0};
}

bool parameters_check(const ParameterFile *file, const Text *text, Status *status)
{
    size_t culprit = 0;
    if (model_check(&file->model, &culprit, status))
        return true;
    return file->ranges ? fail_within(status, "%s:%zu", text->name, file->ranges[culprit].line)
                        : fail_within(status, "%s", text->name);
}

void parameters_write(FILE *out, const ParameterFile *file, const Text *text, const Model *model)
{
    if (file->ranges)
        text_form_write(out, file, text, model);
    else
        lua_form_write(out, &file->survey, model);
}
