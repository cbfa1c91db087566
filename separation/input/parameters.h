/* Parameter files, in their text and Lua forms. */
#ifndef SEPARATION_INPUT_PARAMETERS_H
#define SEPARATION_INPUT_PARAMETERS_H

#include <stdio.h>

#include "common/lua/options.h"
#include "common/text/text.h"
#include "separation/model/model.h"

/* What a text file says of one search parameter, besides its value. */
typedef struct {
    bool optimise;
    double min, max; /* all 0 for the halo's weight in an older file */
    size_t line;     /* of the value */
} SearchRange;

/* A file has no say in survey.modfit and model.background.broken, which start as false. */
typedef struct {
    Survey survey;
    Model model;         /* not yet checked, since the command line may replace its values */
    SearchRange *ranges; /* in the order of model_get_parameters; NULL for a Lua file */
    size_t flag_count;   /* the text form's optimise flags that are set, whatever they stand for */
} ParameterFile;

/* A script gets the arguments as `...`. parameters_free is harmless on a zeroed file, or one that failed. */
bool parameters_parse(ParameterFile *out, const Text *text, const SandboxOptions *sandbox, const char *const *arguments,
                      size_t argument_count, Status *status);
void parameters_free(ParameterFile *file);

/* model_check on the file's own values, with the place in the message. */
bool parameters_check(const ParameterFile *file, const Text *text, Status *status);

/* Writes the file that was parsed from `text` again, with the search parameters of `model` at full precision. A text
 * file keeps its other lines; a script becomes plain tables. Write errors are left in the stream. */
void parameters_write(FILE *out, const ParameterFile *file, const Text *text, const Model *model);

#endif
