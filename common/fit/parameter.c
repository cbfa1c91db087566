#include "common/fit/parameter.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "common/text/number.h"

bool parameter_find(const FitParameter *parameters, size_t count, Span word, size_t *index, Status *status)
{
    enum { MOST_LISTED = 14 };
    int64_t number = 0;
    char names[MOST_LISTED * (PARAMETER_NAME_SIZE + 2)] = "";

    if (count == 0)
        return fail(status, "there are no search parameters; give a value for each after -p");
    if (number_parse_whole(word, 1, (int64_t)count, &number)) {
        *index = (size_t)number - 1;
        return true;
    }
    for (*index = 0; *index < count; ++*index) {
        if (span_is(word, parameters[*index].name))
            return true;
        if (*index < MOST_LISTED)
            snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", *index ? ", " : "",
                     parameters[*index].name);
    }
    return fail(status, "found %s, expected the number of a search parameter, from 1 to %zu, or its name: %s%s",
                span_show(word).text, count, names, count > MOST_LISTED ? " and so on" : "");
}

bool parameter_set(FitParameter *parameters, size_t count, const char *word, size_t *index, Status *status)
{
    Span name, text;
    double number = 0;

    if (!span_cut(span_of(word), '=', &name, &text) || !number_parse(text, &number) || !isfinite(number))
        return fail(status, "--set %s: expected NAME=V with a finite number, such as mass=2.5e7", word);
    if (!parameter_find(parameters, count, name, index, status))
        return fail_within(status, "--set %s", word);
    FitParameter *parameter = &parameters[*index];
    if (parameter->is_held)
        return fail(status, "--set names parameter %zu (%s) twice", *index + 1, parameter->name);
    parameter->value = number;
    parameter->is_held = true;
    return true;
}
