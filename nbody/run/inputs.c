#include "nbody/run/inputs.h"

#include "common/text/fits.h"
#include "nbody/format/bodies.h"
#include "nbody/format/catalogue.h"
#include "nbody/format/histogram.h"

/* The text of --columns if it chooses any of these columns, and otherwise NULL, which leaves digests as they are. */
static const char *choices_among(const NbodyOptions *options, TableColumns columns)
{
    return columns_any_chosen(options->columns, columns) ? options->columns : NULL;
}

static const char *data_choices(const NbodyOptions *options)
{
    HistogramColumns storage;
    return choices_among(options, histogram_columns(&storage));
}

const char *inputs_body_choices(const NbodyOptions *options)
{
    return options->catalogue ? NULL : choices_among(options, bodies_columns);
}

bool inputs_check_choices(const NbodyOptions *options, Status *status)
{
    if (options->catalogue)
        return columns_check_choices(options->columns, &catalogue_columns, 1, status);
    HistogramColumns storage;
    const TableColumns kinds[] = {bodies_columns, histogram_columns(&storage)};
    if (!columns_check_choices(options->columns, kinds, sizeof kinds / sizeof *kinds, status))
        return false;
    if (!options->workunit && inputs_body_choices(options))
        return fail(status, "--columns chooses a body file's columns, but there is no workunit to read one");
    return options->data || !data_choices(options) ||
           fail(status, "--columns chooses a histogram's columns, but there is no -h FILE");
}

static bool fail_as_catalogue(const char *path, Status *status)
{
    return fail(
        status,
        "%s is a catalogue of stars, and a histogram is needed: make one with -f WORKUNIT --bin-stars %s -z DATA", path,
        path);
}

static bool parse_histogram(Histogram *histogram, const Text *text, const char *choices, Digest *digest, Status *status)
{
    if (!histogram_parse(histogram, text, choices, status))
        return catalogue_is(text) && fail_as_catalogue(text->name, status);
    if (choices)
        digest_string(digest, choices);
    digest_bytes(digest, text->data, text->size);
    return true;
}

static bool load_histogram(Histogram *histogram, const char *path, const char *choices, Digest *digest, Status *status)
{
    Text text = {0};
    const bool ok = text_load(&text, path, TEXT_LIMIT_SMALL, status)
                        ? parse_histogram(histogram, &text, choices, digest, status)
                        : fits_is(path) && fail_as_catalogue(path, status);
    text_free(&text);
    return ok;
}

bool inputs_parse_data(Histogram *data, const NbodyOptions *options, const Text *text, Digest *digest, Status *status)
{
    return parse_histogram(data, text, data_choices(options), digest, status);
}

bool inputs_load_data(Histogram *data, const NbodyOptions *options, Digest *digest, Status *status)
{
    return load_histogram(data, options->data, data_choices(options), digest, status);
}

bool inputs_load_model(Histogram *model, const char *path, Digest *digest, Status *status)
{
    return load_histogram(model, path, NULL, digest, status);
}

RunInputs inputs_from_flags(const NbodyOptions *options, const SharedOptions *shared, const Text *script,
                            BodyFiles *body_files)
{
    return (RunInputs){
        .lua = {.script = script,
                .parameters = shared->parameters.items,
                .parameter_count = shared->parameters.count,
                .override_seed = options->override_seed,
                .quiet_start = options->quiet_start,
                .rules = nbody_option_rules(options),
                .sandbox.budget_scale = shared->lua_budget,
                .body_files = body_files},
        .gravity = options->gravity,
        .stepping = options->stepping,
        .step_accuracy = options->step_accuracy,
    };
}
