#include "nbody/format/histogram.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/text/number.h"
#include "common/text/table.h"
#include "nbody/format/histogram_columns.h"

enum { MOST_RANGE_LIMITS = 1 << 16 };

typedef enum {
    LAMBDA_BINS,
    BETA_BINS,
    TOTAL,
    SIMULATED,
    SMOOTHING,
    HAS_MOTIONS,
    BINNED_FOR,
    BODY_MASS,
    RANGES,
    MOMENTUM,
    MOMENTUM_ERROR,
    KEYS
} HeaderKey;

/* Those before BODY_MASS are whole numbers. */
static const struct {
    const char *name;
    int64_t least, most;
} keys[KEYS] = {
    [LAMBDA_BINS] = {"lambdaBins", 1, HISTOGRAM_MAX_BINS},
    [BETA_BINS] = {"betaBins", 1, HISTOGRAM_MAX_BINS},
    [TOTAL] = {"n", 0, INT64_C(1) << 53},
    [SIMULATED] = {"totalSimulated", 0, INT64_C(1) << 53},
    [SMOOTHING] = {"betaDispBins", INT32_MIN, INT32_MAX},
    [HAS_MOTIONS] = {"hasPM", 0, 1},
    [BINNED_FOR] = {"binnedFor", 0, UINT32_MAX},
    [BODY_MASS] = {"massPerParticle", 0, 0},
    [RANGES] = {"EMDRange", 0, 0},
    [MOMENTUM] = {"L", 0, 0},
    [MOMENTUM_ERROR] = {"LErr", 0, 0},
};

typedef struct {
    Histogram histogram;
    size_t line[KEYS]; /* where each key stood; 0 if it has not */
    int64_t whole[KEYS];
    bool has_averages;
} Reading;

/* Commas separate, unless a semicolon follows a number: then they are decimal commas. */
static const char *list_separators(Span list)
{
    for (const char *c = list.start + 1; c < list.end; c++)
        if (*c == ';' && char_is_digit(c[-1]))
            return "{}()[]; \t\"";
    return "{}()[];, \t\"";
}

static bool is_list(Span value)
{
    return !span_empty(value) && strchr("{[(", *value.start);
}

/* The caller frees `*numbers`, which starts as NULL, after a failure too. */
static bool read_list(const char *name, const Lines *lines, Span list, double **numbers, size_t *count, Status *status)
{
    const char *separators = list_separators(list);
    size_t capacity = 0;
    for (const char *c = list.start; c < list.end; c++) {
        Span word = {c, c};
        while (c < list.end && !strchr(separators, *c))
            word.end = ++c;
        if (span_empty(word = span_trim(word)))
            continue;
        double number;
        if (!number_parse(word, &number) || !isfinite(number))
            return lines_fail(lines, status, "found %s, expected a finite number in %s", span_show(word).text, name);
        if (*count == MOST_RANGE_LIMITS)
            return lines_fail(lines, status, "found more than %d numbers in %s, which is the limit", MOST_RANGE_LIMITS,
                              name);
        double *grown = array_grow(*numbers, &capacity, *count + 1, sizeof *grown, "numbers in a list", status);
        if (!grown)
            return false;
        *numbers = grown;
        grown[(*count)++] = number;
    }
    return true;
}

static bool read_ranges(Histogram *histogram, const Lines *lines, Span list, Status *status)
{
    if (!is_list(list))
        return lines_fail(lines, status, "found %s, expected a list such as {-30,-10} for EMDRange",
                          span_show(list).text);
    histogram->has_ranges = true;
    return read_list(keys[RANGES].name, lines, list, &histogram->range_limits, &histogram->range_limit_count, status);
}

static bool read_vector(const char *name, const Lines *lines, Span list, Vec3 *vector, Status *status)
{
    double *numbers = NULL;
    size_t count = 0;
    const bool ok = read_list(name, lines, list, &numbers, &count, status) &&
                    (count == 3 || lines_fail(lines, status, "found %zu numbers, expected 3 for %s", count, name));
    if (ok && numbers)
        *vector = vec3(numbers[0], numbers[1], numbers[2]);
    free(numbers);
    return ok;
}

static bool read_key(Reading *reading, HeaderKey key, const Lines *lines, Span value, Status *status)
{
    const char *name = keys[key].name;
    if (key >= MOMENTUM && !is_list(value)) { /* the file may mean a longitude or a length */
        log_warning("%s:%zu: %s is not a list such as {1, 2, 3}, and is ignored", lines->text->name, lines->number,
                    name);
        return true;
    }
    if (reading->line[key])
        return lines_fail(lines, status, "found %s again, expected it only once (line %zu)", name, reading->line[key]);
    reading->line[key] = lines->number;
    if (key == RANGES)
        return read_ranges(&reading->histogram, lines, value, status);
    Momentum *momentum = &reading->histogram.momentum;
    if (key >= MOMENTUM)
        return read_vector(name, lines, value, key == MOMENTUM ? &momentum->mean : &momentum->error, status);
    if (key == BODY_MASS) {
        double *mass = &reading->histogram.body_mass;
        return (number_parse(value, mass) && isfinite(*mass) && *mass >= 0) ||
               lines_fail(lines, status, "found %s, expected a mass of 0 or more for %s", span_show(value).text, name);
    }
    return number_parse_whole(value, keys[key].least, keys[key].most, &reading->whole[key]) ||
           lines_fail(lines, status, "found %s, expected a whole number from %" PRId64 " to %" PRId64 " for %s",
                      span_show(value).text, keys[key].least, keys[key].most, name);
}

static bool read_preamble_line(void *context, const Lines *lines, bool *taken, Status *status)
{
    Reading *reading = context;
    Span name = span_unquote(lines->line), value;
    if (span_take(&name, "!")) {
        *taken = reading->has_averages = true;
        return true;
    }
    if (!lines_setting(lines, &name, &value))
        return true;
    *taken = true;
    for (HeaderKey key = 0; key < KEYS; key++)
        if (span_is(name, keys[key].name))
            return read_key(reading, key, lines, value, status);
    *taken = span_is(name, "phi");
    if (!*taken && span_find(lines->line, '=')) /* perhaps misspelt, and the score would not show it */
        log_warning("%s:%zu: %s is not a key of histograms, and is ignored", lines->text->name, lines->number,
                    span_show(name).text);
    return true;
}

/* The stock client's format has no such key, so there it is a comment. */
static void read_binned_for(Reading *reading, const Text *text)
{
    Lines lines = lines_of(text);
    for (Span comment; lines_next_any(&lines) && lines_comment(&lines, &comment);)
        if (comment = span_trim(comment), span_take(&comment, "binnedFor = "))
            number_parse_whole(comment, 0, UINT32_MAX, &reading->whole[BINNED_FOR]);
}

static bool read_ecsv_keys(Reading *reading, const Text *text, Status *status)
{
    read_binned_for(reading, text);
    EcsvHeader *header = ecsv_open(text, status);
    bool ok = header;
    for (HeaderKey key = 0; ok && key < KEYS; key++) {
        EcsvValue value;
        Status unusable = {0};
        if (ecsv_find_entry(header, keys[key].name, &value, key >= MOMENTUM ? &unusable : status))
            ok = !value.found || read_key(reading, key, &value.where, value.text, status);
        else if (key >= MOMENTUM)
            log_warning("%s; it is ignored", unusable.message);
        else
            ok = false;
    }
    ecsv_close(header);
    return ok;
}

static bool check_binning(const Reading *reading, const Table *table, Status *status)
{
    const size_t width = fields_count(table->lines.line).numbers;
    if (!table->named && (width == 4 || width == 5 || width == 7) && !reading->line[LAMBDA_BINS])
        return lines_fail(
            &table->lines, status,
            "found a histogram of an older client, with %zu columns, expected the lines n, "
            "massPerParticle, lambdaBins and betaBins, then rows of 9 columns: use, lambda, beta, and the "
            "fraction, beta dispersion and velocity dispersion, each with its error",
            width);
    for (HeaderKey key = LAMBDA_BINS; key <= BETA_BINS; key++)
        if (!reading->line[key])
            return lines_fail(&table->lines, status, "found no %s, expected a line \"%s = ...\" above the rows",
                              keys[key].name, keys[key].name);

    const uint64_t bins = (uint64_t)reading->whole[LAMBDA_BINS] * (uint64_t)reading->whole[BETA_BINS];
    if (bins > HISTOGRAM_MAX_BINS)
        return lines_fail(&table->lines, status, "found a grid of %" PRIu64 " bins, expected at most %d", bins,
                          HISTOGRAM_MAX_BINS);
    Table ahead = *table;
    size_t rows = 0;
    while (rows <= bins && table_next(&ahead))
        rows++;
    if (rows == bins)
        return true;
    if (rows < bins)
        return lines_fail(&ahead.lines, status, "found %zu rows, expected lambdaBins x betaBins = %" PRIu64, rows,
                          bins);
    return lines_fail(&ahead.lines, status, "found %s, expected no more than lambdaBins x betaBins = %" PRIu64 " rows",
                      span_show(ahead.lines.line).text, bins);
}

/* A header row says by itself which pairs there are. */
static bool count_columns(const Reading *reading, const Table *table, unsigned *columns, Status *status)
{
    *columns = COLUMNS_BASIC;
    if (reading->has_averages)
        *columns = reading->whole[HAS_MOTIONS] ? COLUMNS_WITH_MOTIONS : COLUMNS_WITH_AVERAGES;
    if (!table->named)
        return true;
    for (unsigned c = *columns; c < HISTOGRAM_COLUMNS; c++)
        if (table_has(table, histogram_row_length(c)) || table_has(table, histogram_row_length(c) + 1))
            *columns =
                c < COLUMNS_WITH_AVERAGES ? COLUMNS_WITH_AVERAGES : (unsigned)size_max(COLUMNS_WITH_MOTIONS, c + 1);
    for (size_t i = FIELD_MEASURES; i < histogram_row_length(*columns); i++)
        if (!table_has(table, i))
            return lines_fail(&table->lines, status, "found no column named %s, expected it beside the other averages",
                              span_show(column_name(&table->format->columns.items[i])).text);
    return true;
}

static bool read_bins(Reading *reading, Table *table, Status *status)
{
    Histogram *histogram = &reading->histogram;
    if (!check_binning(reading, table, status) || !count_columns(reading, table, &histogram->columns, status))
        return false;
    if (!histogram_allocate(histogram, (uint32_t)reading->whole[LAMBDA_BINS], (uint32_t)reading->whole[BETA_BINS],
                            status))
        return fail_within(status, "%s", table->lines.text->name);
    histogram->total = (uint64_t)reading->whole[TOTAL];
    histogram->simulated = (uint64_t)reading->whole[SIMULATED];
    histogram->smoothing = reading->whole[SMOOTHING];
    histogram->binned_for = (uint32_t)reading->whole[BINNED_FOR];
    histogram->has_momentum = reading->line[MOMENTUM] != 0;
    if (histogram->has_momentum != (reading->line[MOMENTUM_ERROR] != 0))
        log_warning("%s: there is only one of L and LErr, so the other is taken as zeros", table->lines.text->name);

    table->wanted = histogram_row_length(histogram->columns);
    /* The stock client divides an empty histogram's counts by its n of 0. */
    table->zero_if_not_finite = reading->line[TOTAL] && histogram->total == 0;
    for (size_t i = 0; table_next(table); i++) {
        double row[HISTOGRAM_FIELDS] = {[FIELD_USE] = 1};
        if (!table_values(table, row, status))
            return false;
        if (row[FIELD_USE] != trunc(row[FIELD_USE]))
            return lines_fail(&table->lines, status, "found %s, expected 0 or 1 for use",
                              number_format(row[FIELD_USE]).text);
        histogram->bins[i] = histogram_bin_from_row(row);
    }
    return true;
}

_Static_assert((int)HISTOGRAM_FIELDS <= TABLE_MAX_COLUMNS, "the table reader has room for every column");

TableColumns histogram_columns(HistogramColumns *storage)
{
    /* The stock client's labels, in the order of the fields. */
    static const char *const others[HISTOGRAM_FIELDS] = {
        [FIELD_USE] = "|use_bin|used|flag",
        [FIELD_MEASURES] = "|normalized_counts|normalised_counts",
        "|count_error",
        [FIELD_MEASURES + 4] = "|los_velocity_dispersion",
        "|los_velocity_dispersion_error|velocity_dispersion_error",
        "|los_velocity",
        "|los_velocity_error",
    };
    HistogramFields own;
    histogram_fields_name(&own);
    for (size_t i = 0; i < HISTOGRAM_FIELDS; i++) {
        snprintf(storage->names[i], sizeof storage->names[i], "%s%s", own.fields[i].name, others[i] ? others[i] : "");
        storage->items[i] = (TableColumn){.names = storage->names[i],
                                          .unit = own.fields[i].unit,
                                          .optional = i == FIELD_USE || i >= histogram_row_length(COLUMNS_BASIC),
                                          .logical = i == FIELD_USE};
    }
    return (TableColumns){storage->items, HISTOGRAM_FIELDS};
}

bool histogram_parse(Histogram *out, const Text *text, const char *choices, Status *status)
{
    HistogramColumns storage;
    const TableFormat format = {.columns = histogram_columns(&storage),
                                .choices = choices,
                                .stock_label = "UseBin",
                                .preamble = read_preamble_line};

    Reading reading = {0};
    Table table;
    if (read_ecsv_keys(&reading, text, status) && table_open(&table, text, &format, &reading, status) &&
        read_bins(&reading, &table, status)) {
        *out = reading.histogram;
        return true;
    }
    histogram_free(&reading.histogram);
    return false;
}
