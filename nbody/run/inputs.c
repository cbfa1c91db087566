#include "nbody/run/inputs.h"

#include "nbody/format/bodies.h"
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
    return choices_among(options, bodies_columns);
}

bool inputs_check_choices(const NbodyOptions *options, Status *status)
{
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
