/* The two forms behind parameters.h. After a failure, what they have allocated is in `out`. */
#ifndef SEPARATION_INPUT_FORMS_H
#define SEPARATION_INPUT_FORMS_H

#include "separation/input/parameters.h"

bool text_form_matches(const Text *text);
bool text_form_parse(ParameterFile *out, const Text *text, Status *status);
void text_form_write(FILE *out, const ParameterFile *file, const Text *text, const Model *model);

bool lua_form_parse(ParameterFile *out, const Text *text, const SandboxOptions *options, const char *const *arguments,
                    size_t argument_count, Status *status);
void lua_form_write(FILE *out, const Survey *survey, const Model *model);

#endif
