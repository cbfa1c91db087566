#include "common/fit/points.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/cli/fit_options.h"
#include "common/text/heading.h"

static const char logs_own[] = "evaluation|likelihood|stage|seed";

/* What stands at the top of a table. Any of the columns may be absent, so they must be known before it is opened. */
typedef struct {
    Header header; /* its `lines.number` is 0 if there is none */
    Lines first_row;
    size_t width;    /* of that */
    size_t numbered; /* the columns of a header that only numbers them, as R's V1 V2 does */
} Top;

typedef struct {
    const FitParameter *parameters;
    size_t count;
} Known;

static bool is_row(const Lines *lines)
{
    const FieldCounts fields = fields_count(lines->line);
    return fields.numbers > 0 && 2 * fields.numbers >= fields.count;
}

/* Whether a label is one that a log could have. Unless they are declared, those of parameters end in a number. */
static bool is_logged(const Label *label, Known known)
{
    for (size_t i = 0; i < known.count; i++)
        if (name_among(label->name, known.parameters[i].name))
            return true;
    return name_among(label->name, logs_own) ||
           (span_length(label->name) > 1 && char_is_digit(label->name.end[-1]) && char_is_letter(*label->name.start));
}

static size_t count_logged(const Header *header, Known known)
{
    size_t count = 0;
    Labels labels = header_labels(header);
    for (Label label; labels_next(&labels, &label);)
        count += is_logged(&label, known);
    return count;
}

/* A header has a label for each field, bar R's row names. A line of its own outranks a comment, and among comments one
 * with a log's labels outranks one without. Among equals the last counts. */
static int rank_of(const Header *header, size_t width, Known known)
{
    if (header->has_values || header->numbered || header->width > width || header->width + !header->comment < width)
        return 0;
    return !header->comment ? 3 : count_logged(header, known) == header->width ? 2 : 1;
}

static Top top_of(const Text *text, Known known)
{
    Top top = {.first_row = lines_of(text)};
    bool found = false;
    while (!found && lines_next(&top.first_row))
        found = is_row(&top.first_row);
    if (!found)
        return (Top){0};
    top.width = heading_count_fields(top.first_row.whole, fields_count(top.first_row.line).separator);

    Lines lines = lines_of(text);
    for (int best = 1; lines_next_any(&lines) && lines.number < top.first_row.number;) {
        Span words = lines.whole;
        lines_comment(&lines, &words);
        if (span_empty(span_trim(words)) || table_is_decoration(span_trim(words)))
            continue;
        const Header header = header_read(&lines, words, false, (TableColumns){0}, NULL);
        const int rank = rank_of(&header, top.width, known) +
                         (!header.comment && count_logged(&header, known) > 0 && !header.numbered);
        if (header.numbered)
            top.numbered = header.width - header.index_fields;
        if (rank >= best) {
            best = rank;
            top.header = header;
        }
    }
    return top;
}

static size_t times_named(const Top *top, const char *name)
{
    if (top->header.lines.number == 0)
        return 0;
    size_t count = 0;
    Labels labels = header_labels(&top->header);
    for (Label label; labels_next(&labels, &label);)
        count += name_among(label.name, name);
    return count;
}

size_t points_count_parameters(const Text *text, size_t given)
{
    const Top top = top_of(text, (Known){0});
    size_t count = given;
    for (size_t number = given + 1; number <= given + TABLE_MAX_COLUMNS; number++) {
        char name[32];
        snprintf(name, sizeof name, "p%zu", number);
        if (times_named(&top, name) > 0)
            count = number;
    }
    return count > 0 ? count : size_min(top.numbered > 0 ? top.numbered : top.width, TABLE_MAX_COLUMNS);
}

/* Says in `*named` whether the header places the columns. */
static bool check_header(const Top *top, const FitParameter *parameters, size_t count, bool *named, Status *status)
{
    const Header *header = &top->header;
    size_t known = 0;

    for (size_t i = 0; i <= count; i++) {
        const char *name = i < count ? parameters[i].name : "seed";
        if (times_named(top, name) > 1)
            return lines_fail(&header->lines, status, "found two columns named %s", name);
        known += times_named(top, name);
    }
    *named = known > 0;
    if (header->lines.number == 0 ||
        (*named && (!header->comment || count_logged(header, (Known){parameters, count}) == header->width)))
        return true;
    const SpanShown shown = span_show(span_trim(header->row));
    if (*named)
        return lines_fail(&header->lines, status,
                          "found the comment %s, which may be a header; reword it, or remove its mark", shown.text);
    if (!header->comment)
        return lines_fail(&header->lines, status,
                          "found the header %s, expected it to name seed or a parameter, such as %s", shown.text,
                          count > 0 ? parameters[0].name : "p1");
    log_warning("%s:%zu: %s names no parameter, so the columns are taken in order", header->lines.text->name,
                header->lines.number, shown.text);
    return true;
}

static bool choose_columns(Points *points, const Top *top, const FitParameter *parameters, size_t count, bool named,
                           Status *status)
{
    points->has_seeds = times_named(top, "seed") > 0;
    for (size_t i = 0; i < count; i++) {
        const bool has_column = !named || times_named(top, parameters[i].name) > 0;
        if (!has_column && isnan(parameters[i].value))
            return lines_fail(&top->header.lines, status,
                              "found no column %s, and the command line has no value for it", parameters[i].name);
        if (has_column && points->width + 1 == TABLE_MAX_COLUMNS)
            return lines_fail(&top->first_row, status, "found more than %d parameters", TABLE_MAX_COLUMNS - 1);
        if (has_column)
            points->indices[points->width++] = i;
    }
    return true;
}

static void warn_of_other_columns(const Table *table)
{
    Labels labels = header_labels(&table->header);
    for (Label label; labels_next(&labels, &label);) {
        bool is_known = label_is_index(&label) || name_among(label.name, logs_own);
        for (size_t i = 0; i < table->wanted; i++)
            is_known |= table->places[i].position == label.position;
        if (!is_known)
            log_warning("%s: the column %s is no search parameter, and is passed over", table->lines.text->name,
                        span_show(label.text).text);
    }
}

static bool read_row(Table *table, const Points *points, double *row, Status *status)
{
    if (!table_values(table, row, status))
        return false;
    if (!table->named && table->width != table->wanted)
        return lines_fail(&table->lines, status, "found %zu columns, expected %zu; a header can name them",
                          table->width, table->wanted);
    const double seed = row[points->width];
    return (seed == floor(seed) && fabs(seed) <= 0x1p53) ||
           lines_fail(&table->lines, status, "found %g as the seed, expected a whole number of at most 15 digits",
                      seed);
}

bool points_read(Points *points, const Text *text, const FitParameter *parameters, size_t count, Status *status)
{
    const Top top = top_of(text, (Known){parameters, count});
    TableColumn columns[TABLE_MAX_COLUMNS];
    bool named;

    *points = (Points){0};
    if (top.first_row.number == 0)
        return fail(status, "%s: found no rows of numbers", text->name);
    if (!check_header(&top, parameters, count, &named, status) ||
        !choose_columns(points, &top, parameters, count, named, status))
        return false;
    for (size_t i = 0; i < points->width; i++) {
        const FitParameter *parameter = &parameters[points->indices[i]];
        columns[i] = (TableColumn){.names = parameter->name, .unit = parameter->unit};
    }
    if (points->has_seeds)
        columns[points->width] = (TableColumn){.names = "seed"};

    const TableFormat format = {.columns = {columns, points->width + points->has_seeds}, .rows_only = named};
    Table table;
    if (!table_open(&table, text, &format, NULL, status))
        return false;
    if (table.named)
        warn_of_other_columns(&table);
    const size_t rows = table_count_rows(&table, FIT_MAX_EVALUATIONS);
    if (rows == 0 || rows > FIT_MAX_EVALUATIONS)
        return fail(status, "%s: expected from 1 to %d rows", text->name, FIT_MAX_EVALUATIONS);
    if (!(points->rows = array_new(rows, (points->width + 1) * sizeof(double), "points", status)))
        return false;
    while (table_next(&table))
        if (!read_row(&table, points, points->rows + points->count++ * (points->width + 1), status))
            return false;
    return true;
}

void points_free(Points *points)
{
    free(points->rows);
    *points = (Points){0};
}

void points_get(const Points *points, size_t row, double *values, uint32_t *seed)
{
    const double *own = points->rows + row * (points->width + 1);
    for (size_t i = 0; i < points->width; i++)
        values[points->indices[i]] = own[i];
    if (points->has_seeds)
        *seed = (uint32_t)(int64_t)own[points->width];
}

void points_span(const Points *points, size_t column, double *least, double *most)
{
    *least = *most = points->rows[column];
    for (size_t row = 1; row < points->count; row++) {
        *least = fmin(*least, points->rows[row * (points->width + 1) + column]);
        *most = fmax(*most, points->rows[row * (points->width + 1) + column]);
    }
}

void points_digest(const Points *points, Digest *digest)
{
    digest_string(digest, points->has_seeds ? "points with seeds" : "points");
    for (size_t i = 0; i < points->width; i++)
        digest_integer(digest, points->indices[i]);
    digest_doubles(digest, points->rows, points->count * (points->width + 1));
}
