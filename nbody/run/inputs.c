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

static bool load_histogram(Histogram *histogram, const char *path, const char *choices, Digest *digest, Status *status)
{
    Text text = {0};
    const bool ok =
        text_load(&text, path, TEXT_LIMIT_SMALL, status) && histogram_parse(histogram, &text, choices, status);
    if (!ok && (text.data ? catalogue_is(&text) : fits_is(path)))
        status_set(
            status, ERROR_INPUT,
            "%s is a catalogue of stars, and a histogram is needed: make one with -f WORKUNIT --bin-stars %s -z DATA",
            path, path);
    if (choices)
        digest_string(digest, choices);
    if (ok)
        digest_bytes(digest, text.data, text.size);
    text_free(&text);
    return ok;
}

bool inputs_load_data(Histogram *data, const NbodyOptions *options, Digest *digest, Status *status)
{
    return load_histogram(data, options->data, data_choices(options), digest, status);
}

bool inputs_load_model(Histogram *model, const char *path, Digest *digest, Status *status)
{
    return load_histogram(model, path, NULL, digest, status);
}
