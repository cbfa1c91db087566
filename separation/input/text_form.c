/* The text form: one field to a line, in a fixed order. */
#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/text/lines.h"
#include "common/text/number.h"
#include "separation/input/forms.h"

enum { LONGEST_LIST = 64, MOST_TITLE_LINES = 200 };
enum { INNER_POWER, Q, R0, OUTER_POWER, BACKGROUND_VALUES };

typedef struct {
    Lines lines;
    ParameterFile *file;
    Status *status;
} Reader;

typedef struct {
    Span name;   /* up to any bracket */
    Span length; /* what the last brackets hold */
    Span list;
} Entry;

static bool split_field(const Lines *lines, Entry *field)
{
    Span key, rest, before;
    if (!span_cut(span_unquote(lines->line), ':', &key, &field->list))
        return false;
    field->name = key;
    field->length = (Span){key.end, key.end};
    if (span_cut(key, '[', &field->name, &rest)) {
        span_cut(rest, '[', &before, &rest);
        span_cut(rest, ']', &field->length, &rest);
    }
    return true;
}

static bool next_is(const Reader *reader, const char *name)
{
    Lines ahead = reader->lines;
    Entry field;
    return lines_next(&ahead) && split_field(&ahead, &field) && span_is(field.name, name);
}

/* Stops on the line before the first field. Whatever stands above it is a title, unless it could be Lua's quoting. */
static bool find_start(Reader *reader)
{
    for (int skipped = 0; skipped <= MOST_TITLE_LINES; skipped++) {
        Lines ahead = reader->lines;
        if (!lines_next(&ahead))
            return false;
        if (next_is(reader, "parameters_version") || next_is(reader, "number_parameters"))
            return true;
        for (const char *c = ahead.line.start; c + 1 < ahead.line.end; c++)
            if (c[0] == '[' && (c[1] == '[' || c[1] == '='))
                return false;
        reader->lines = ahead;
    }
    return false;
}

bool text_form_matches(const Text *text)
{
    return find_start(&(Reader){.lines = lines_of(text)});
}

static bool read_list(Reader *reader, const char *name, size_t least, size_t most, double *values, size_t *count)
{
    Lines *lines = &reader->lines;
    Entry field;
    if (!lines_next(lines))
        return lines_fail(lines, reader->status, "found the end of the file, expected '%s'", name);
    if (!split_field(lines, &field) || !span_is(field.name, name))
        return lines_fail(lines, reader->status, "found %s, expected '%s'", span_show(lines->line).text, name);
    if (!lines_numbers(lines, field.list, name, values, most, count, reader->status))
        return false;
    int64_t announced = 0;
    if (number_parse_whole(field.length, 0, INT32_MAX, &announced) && (size_t)announced != *count)
        return lines_fail(lines, reader->status, "found %zu numbers, expected the %d that '%s' announces", *count,
                          (int)announced, name);
    if (*count < least || *count > most)
        return lines_fail(lines, reader->status, "found %zu numbers, expected %s%zu for '%s'", *count,
                          least == most    ? ""
                          : *count < least ? "at least "
                                           : "at most ",
                          *count < least ? least : most, name);
    return true;
}

static bool read_numbers(Reader *reader, const char *name, size_t count, double *values)
{
    return read_list(reader, name, count, count, values, &count);
}

static bool at_this_line(const Reader *reader)
{
    return fail_within(reader->status, "%s:%zu", reader->lines.text->name, reader->lines.number);
}

static bool take_count(const Reader *reader, double value, int most, const char *what, size_t *count)
{
    if (!(value >= 0.0 && value <= most && value == floor(value)))
        return lines_fail(&reader->lines, reader->status, "found %g %s, expected 0 to %d", value, what, most);
    *count = (size_t)value;
    return true;
}

/* The four lines that follow a list of values: their steps, least and greatest values, and optimise flags. */
static bool read_ranges(Reader *reader, const char *const names[4], size_t count, SearchRange *ranges)
{
    const size_t line = reader->lines.number;
    double lists[4][LONGEST_LIST];
    for (size_t i = 0; i < 4; i++)
        if (!read_numbers(reader, names[i], count, lists[i]))
            return false;
    for (size_t i = 0; i < count; i++) {
        ranges[i] = (SearchRange){lists[3][i] != 0.0, lists[1][i], lists[2][i], line};
        reader->file->flag_count += ranges[i].optimise;
    }
    return true;
}

static void warn_of_unused(const Reader *reader, const double *values, size_t count)
{
    const Lines *lines = &reader->lines;
    if (values[R0] != HALO_RADIUS)
        log_warning("%s:%zu: r0 = %g has no effect; the halo's scale radius is always %g", lines->text->name,
                    lines->number, values[R0], HALO_RADIUS);
    for (size_t i = BACKGROUND_VALUES; i < count; i++)
        if (values[i] != 0.0) {
            log_warning("%s:%zu: the values after the fourth have no effect; only a Lua file can set a, b and c",
                        lines->text->name, lines->number);
            return;
        }
}

static bool read_background(Reader *reader, SearchRange ranges[BACKGROUND_PARAMETERS])
{
    static const char *const weight_names[] = {"background_weight_step", "background_weight_min",
                                               "background_weight_max", "optimize_background_weight"};
    static const char *const names[] = {"background_step", "background_min", "background_max", "optimize_parameter"};
    Background *background = &reader->file->model.background;
    double values[LONGEST_LIST];
    SearchRange all[LONGEST_LIST];
    size_t count = 0;
    if (!read_numbers(reader, "number_parameters", 1, values) ||
        !read_numbers(reader, "background_weight", 1, &background->halo_weight))
        return false;
    ranges[0] = (SearchRange){.line = reader->lines.number};
    if (next_is(reader, "background_parameters")) {
        if (background->halo_weight == 0.0)
            log_warning("%s:%zu: in this older file a background weight of 0 now means a disk without a halo",
                        reader->lines.text->name, reader->lines.number);
    } else if (!read_ranges(reader, weight_names, 1, ranges)) {
        return false;
    }
    if (!read_list(reader, "background_parameters", BACKGROUND_VALUES, LONGEST_LIST, values, &count))
        return false;
    warn_of_unused(reader, values, count);
    background->inner_power = values[INNER_POWER];
    background->q = values[Q];
    background->outer_power = values[OUTER_POWER];
    if (!read_ranges(reader, names, count, all))
        return false;
    ranges[1] = all[Q];
    return true;
}

static bool read_stream(Reader *reader, Stream *stream, SearchRange *ranges)
{
    static const char *const weight_names[] = {"stream_weight_step", "stream_weight_min", "stream_weight_max",
                                               "optimize_weight"};
    static const char *const names[] = {"stream_step", "stream_min", "stream_max", "optimize_parameter"};
    double v[STREAM_PARAMETERS];
    if (!read_numbers(reader, "stream_weight", 1, v) || !read_ranges(reader, weight_names, 1, ranges) ||
        !read_numbers(reader, "stream_parameters", STREAM_PARAMETERS - 1, v + 1) ||
        !read_ranges(reader, names, STREAM_PARAMETERS - 1, ranges + 1))
        return false;
    *stream = stream_of(v);
    return true;
}

static bool read_model(Reader *reader)
{
    ParameterFile *file = reader->file;
    SearchRange background[BACKGROUND_PARAMETERS];
    double values[2];
    size_t count = 0;
    if (!read_background(reader, background) || !read_list(reader, "number_streams", 1, 2, values, &count) ||
        !take_count(reader, values[0], MAX_STREAMS, "streams", &file->model.stream_count))
        return false;
    file->model.streams = array_new(file->model.stream_count, sizeof(Stream), "streams", reader->status);
    file->ranges = array_new(model_parameter_count(&file->model), sizeof(SearchRange), "parameters", reader->status);
    if (!file->model.streams || !file->ranges)
        return false;
    memcpy(file->ranges, background, sizeof background);
    for (size_t j = 0; j < file->model.stream_count; j++)
        if (!read_stream(reader, &file->model.streams[j], file->ranges + BACKGROUND_PARAMETERS + j * STREAM_PARAMETERS))
            return false;
    return true;
}

static bool read_area(Reader *reader, const char *const names[AXES], Area *area)
{
    for (int axis = 0; axis < AXES; axis++) {
        double v[3];
        if (!read_numbers(reader, names[axis], 3, v))
            return false;
        if (!area_set_range(area, axis, v[0], v[1], v[2], reader->status))
            return at_this_line(reader);
    }
    return true;
}

static bool read_areas(Reader *reader)
{
    static const char *const names[AXES] = {"r", "mu", "nu"}, *const cut_names[AXES] = {"r_cut", "mu_cut", "nu_cut"};
    Survey *survey = &reader->file->survey;
    Area footprint;
    double value = 0.0;
    size_t cuts = 0;
    if (!read_area(reader, names, &footprint) || !read_numbers(reader, "number_cuts", 1, &value) ||
        !take_count(reader, value, MAX_AREAS - 1, "cuts", &cuts) ||
        !(survey->areas = array_new(cuts + 1, sizeof(Area), "areas", reader->status)))
        return false;
    survey->area_count = cuts + 1;
    survey->areas[0] = footprint;
    for (size_t i = 1; i <= cuts; i++)
        if (!read_area(reader, cut_names, &survey->areas[i]))
            return false;
    if (next_is(reader, "r_cut"))
        log_warning("%s: number_cuts is %zu, so the further cuts are left out", reader->lines.text->name, cuts);
    return true;
}

static bool read_survey(Reader *reader, double version)
{
    Survey *survey = &reader->file->survey;
    double value = 0.0;
    if (!read_numbers(reader, "convolve", 1, &value))
        return false;
    if (!survey_set_convolve(survey, value, reader->status))
        return at_this_line(reader);
    if (!read_numbers(reader, "sgr_coordinates", 1, &value))
        return false;
    if (value != 0.0)
        return lines_fail(&reader->lines, reader->status, "found sgr_coordinates %g, expected 0", value);
    if ((version > 0.01 && !read_numbers(reader, "aux_bg_profile", 1, &value)) ||
        !read_numbers(reader, "wedge", 1, &value))
        return false;
    return (survey_set_wedge(survey, value, reader->status) || at_this_line(reader)) && read_areas(reader);
}

bool text_form_parse(ParameterFile *out, const Text *text, Status *status)
{
    Reader reader = {lines_of(text), out, status};
    double version = 0.01;
    find_start(&reader);
    return (!next_is(&reader, "parameters_version") || read_numbers(&reader, "parameters_version", 1, &version)) &&
           read_model(&reader) && read_survey(&reader, version);
}

/* The current line again, with `count` of its numbers replaced. */
static void rewrite_field(FILE *out, const Lines *lines, const double *values, size_t count)
{
    Entry field = {0};
    double list[LONGEST_LIST];
    size_t length = 0;
    Status unused = {0}; /* the line has been read once already */
    split_field(lines, &field);
    lines_numbers(lines, field.list, "", list, LONGEST_LIST, &length, &unused);
    memcpy(list + (span_is(field.name, "background_parameters") ? Q : 0), values, count * sizeof *values);
    fprintf(out, "%.*s", (int)span_length(field.name), field.name.start);
    if (length > 1)
        fprintf(out, "[%zu]", length);
    for (size_t i = 0; i < length; i++)
        fprintf(out, "%s %s", i == 0 ? ":" : ",", number_format(list[i]).text);
    fputc('\n', out);
}

void text_form_write(FILE *out, const ParameterFile *file, const Text *text, const Model *model)
{
    double values[MAX_PARAMETERS];
    model_get_parameters(model, values);
    size_t next = 0;
    for (Lines lines = lines_of(text); lines_next_any(&lines);) {
        const size_t first = next;
        while (next < model_parameter_count(model) && file->ranges[next].line == lines.number)
            next++;
        if (next > first)
            rewrite_field(out, &lines, values + first, next - first);
        else
            fprintf(out, "%.*s\n", (int)span_length(lines.whole), lines.whole.start);
    }
}
