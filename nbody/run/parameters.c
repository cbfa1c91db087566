#include "nbody/run/parameters.h"

#include <stdlib.h>

#include "common/base/array.h"

void run_parameters_assign(RunParameters *parameters, size_t index, double value)
{
    parameters->items[index].value = value;
    parameters->numbers[index] = number_format(value);
    parameters->words[index] = parameters->numbers[index].text;
}

static bool take_word(RunParameters *parameters, size_t index, const char *word, Status *status)
{
    FitParameter *parameter = &parameters->items[index];
    parameters->words[index] = word;
    if (number_parse(span_of(word), &parameter->value) && isfinite(parameter->value))
        return true;
    parameter->value = NAN;
    return !parameters->are_declared || fail(status, "found %s as search parameter %zu (%s), expected a finite number",
                                             span_show(span_of(word)).text, index + 1, parameter->name);
}

static bool take_words(RunParameters *parameters, const Declarations *declared, const WorkunitInput *lua,
                       Status *status)
{
    for (size_t i = 0; i < parameters->count; i++) {
        FitParameter *parameter = &parameters->items[i];
        *parameter = parameters->are_declared ? declared->items[i] : (FitParameter){.value = NAN};
        if (!parameters->are_declared)
            snprintf(parameter->name, sizeof parameter->name, "p%zu", i + 1);
        if (!isnan(parameter->value))
            run_parameters_assign(parameters, i, parameter->value);
        if (i < lua->parameter_count && !take_word(parameters, i, lua->parameters[i], status))
            return false;
    }
    return true;
}

bool run_parameters_resolve(RunParameters *parameters, WorkunitInput *lua, const WordList *settings, size_t least_count,
                            Status *status)
{
    Declarations declared;

    *parameters = (RunParameters){0};
    if (!workunit_declarations(&declared, lua, status))
        return false;
    parameters->are_declared = declared.count > 0;
    const size_t count = parameters->count =
        declared.count > 0 ? declared.count : size_max(lua->parameter_count, least_count);
    if (lua->parameter_count > count)
        return fail(status, "found %zu search parameters, and %s declares %zu", lua->parameter_count, lua->script->name,
                    count);
    if (!(parameters->items = array_new(count, sizeof *parameters->items, "parameters", status)) ||
        !(parameters->numbers = array_new(count, sizeof *parameters->numbers, "parameters", status)) ||
        !(parameters->words = array_new(count, sizeof(const char *), "parameters", status)) ||
        !take_words(parameters, &declared, lua, status))
        return false;
    for (size_t i = 0; i < settings->count; i++) {
        size_t index;
        if (!parameter_set(parameters->items, count, settings->items[i], &index, status))
            return false;
        run_parameters_assign(parameters, index, parameters->items[index].value);
    }
    lua->parameters = parameters->words;
    lua->parameter_count = count;
    return true;
}

void run_parameters_free(RunParameters *parameters)
{
    free(parameters->items);
    free(parameters->numbers);
    free((void *)parameters->words);
    *parameters = (RunParameters){0};
}

bool run_parameters_check(const RunParameters *parameters, Status *status)
{
    for (size_t i = 0; i < parameters->count; i++)
        if (!parameters->words[i])
            return fail(status, "parameter %zu (%s) has no default: give it a value, as with --set %s=V", i + 1,
                        parameters->items[i].name, parameters->items[i].name);
    return true;
}
