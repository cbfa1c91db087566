#include "common/text/table.h"

#include <math.h>
#include <string.h>

#include "common/base/array.h"
#include "common/text/number.h"

enum { MOST_BREAKS_IN_ROW = 16 };

bool table_is_decoration(Span line)
{
    if (char_is_digit(line.end[-1]))
        return false;
    if (span_is(line, "```"))
        return true;
    const bool tag = *line.start == '<' && line.end[-1] == '>';
    size_t dashes = 0;
    for (const char *c = line.start; c < line.end; c++) {
        dashes += *c == '-' || *c == '=';
        if (!strchr(tag ? "</>_" : "-=+:" FIELDS_SEPARATORS, *c) && !(tag && char_is_letter(*c)))
            return false;
    }
    return tag ||
           (dashes >= 3 && (span_length(line) == dashes || line.start[0] == line.start[1] || *line.start == '|'));
}

static bool next_row(Lines *lines)
{
    while (lines_next(lines))
        if (!table_is_decoration(lines->line))
            return true;
    return false;
}

static bool ends_within_quotes(const Table *table)
{
    size_t quotes = 0;
    for (const char *c = span_find(table->lines.whole, '"'); c && c < table->lines.whole.end; c++)
        quotes += *c == '"';
    Fields fields = table_fields(table);
    for (Span field; quotes % 2 == 1 && fields_next(&fields, &field);)
        if (span_take(&field, "\""))
            return true;
    return false;
}

/* A quoted cell may hold line breaks. A quote that is not soon closed is left to be reported as it stands. */
static void join_broken_cells(Table *table)
{
    Table joined = *table;
    for (int breaks = 0; ends_within_quotes(&joined); breaks++) {
        if (breaks == MOST_BREAKS_IN_ROW || !lines_next_any(&joined.lines))
            return;
        joined.lines.whole.start = table->lines.whole.start;
    }
    table->lines = joined.lines;
}

bool table_next(Table *table)
{
    if (!table->waiting && !next_row(&table->lines))
        return false;
    table->waiting = false;
    if (table->named && ends_within_quotes(table))
        join_broken_cells(table);
    return true;
}

size_t table_count_rows(const Table *table, size_t most)
{
    Table ahead = *table;
    size_t count = 0;
    while (count <= most && table_next(&ahead))
        count++;
    return count;
}

Fields table_fields(const Table *table)
{
    Fields fields = fields_of(table->lines.whole, table->separator);
    Span label;
    for (size_t i = 0; i < table->index_fields; i++)
        fields_next(&fields, &label);
    fields.plain = table->named ? table->header.width - 1 : 0;
    return fields;
}

static Span label_of(const Table *table, size_t column)
{
    const Span label = table->places[column].label;
    return span_empty(label) ? column_name(&table->format->columns.items[column]) : label;
}

bool table_logical(Span field, double *value)
{
    *value = span_is(field, "true") || span_is(field, "t") || span_is(field, "yes");
    return *value == 1 || span_is(field, "false") || span_is(field, "f") || span_is(field, "no");
}

/* Where both marks occur, one of them separates thousands, and 1,234 could mean either. */
static bool keeps_decimal_mark(Table *table, Span field)
{
    for (const char *mark = ".,"; *mark && !table->decimal_mark; mark++)
        if (span_find(field, *mark))
            table->decimal_mark = *mark;
    return !span_find(field, table->decimal_mark == ',' ? '.' : ',');
}

bool table_is_empty_cell(Span field)
{
    static const char *const words[] = {"",     "nan", "-nan", "na",  "n/a", "#n/a",  "null",
                                        "none", "-",   "--",   "---", "...", "masked"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (span_is(field, words[i]))
            return true;
    return false;
}

static bool read_value(Table *table, size_t column, Span field, double *value, Status *status)
{
    if (table->format->columns.items[column].may_be_empty && table_is_empty_cell(field)) {
        *value = NAN;
        return true;
    }
    const char *expected = NULL;
    const bool parsed = number_parse(field, value);
    if (parsed && !isfinite(*value) && table->zero_if_not_finite)
        *value = 0;
    if (!parsed || !isfinite(*value))
        expected = "a finite number";
    else if (!keeps_decimal_mark(table, field))
        expected = table->decimal_mark == ',' ? "a decimal comma, as in the numbers before it,"
                                              : "a decimal point, as in the numbers before it,";
    if (!expected)
        return true;
    if (!parsed && table->format->columns.items[column].logical) {
        if (table_logical(field, value))
            return table->had_logical = true;
        expected = "a number, True or False";
    }
    const Span name = label_of(table, column);
    return lines_fail(&table->lines, status, "found %s, expected %s for %.*s (column %zu)", span_show(field).text,
                      expected, (int)span_length(name), name.start,
                      table->index_fields + table->places[column].position + 1);
}

static bool check_width(const Table *table, size_t count, Status *status)
{
    size_t needed = 0, first_missing = TABLE_ABSENT;
    for (size_t i = 0; count < table->reach && i < table->wanted; i++) {
        if (table_has(table, i) && table->places[i].position >= count) {
            needed = size_max(needed, table->places[i].position + 1);
            if (first_missing == TABLE_ABSENT)
                first_missing = i;
        }
    }
    if (needed > 0) {
        const Span name = label_of(table, first_missing);
        return lines_fail(&table->lines, status, "found %zu column%s, expected %zu: there is no %.*s", count,
                          count == 1 ? "" : "s", needed, (int)span_length(name), name.start);
    }
    /* A field too many, or one too few between blanks, would have moved the others from under their names. */
    const bool shifted =
        table->width > table->header.width || (table->separator == FIELDS_BLANKS && count < table->header.width);
    if (table->named && shifted)
        return lines_fail(&table->lines, status, "found %zu columns, expected the header's %zu%s", table->width,
                          table->header.width,
                          table->width == table->header.width + 1 ? "; an index column needs a name too" : "");
    return true;
}

/* The sums or means that a spreadsheet has under its columns would pass for one more row. */
static bool is_summary(const Table *table, Span label)
{
    static const char *const labels[] = {"total", "totals", "grand total", "sum", "mean", "average", "median"};
    label.end -= !span_empty(label) && label.end[-1] == ':';
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (span_is(label, labels[i]))
            return table_count_rows(table, 0) == 0;
    return false;
}

static bool convert(const Table *table, double *values, Status *status)
{
    for (size_t i = 0; i < table->wanted; i++) {
        const Place *place = &table->places[i];
        if (place->times == 0 || isnan(values[i]))
            continue;
        values[i] = values[i] * place->times / place->over;
        if (!isfinite(values[i]))
            return lines_fail(&table->lines, status, "found a number for %s that is too large to convert",
                              span_show(label_of(table, i)).text);
    }
    return true;
}

bool table_values(Table *table, double *values, Status *status)
{
    Fields fields = table_fields(table);
    size_t count = 0;
    table->width = 0;
    for (Span field; fields_next(&fields, &field); count++) {
        size_t column = count;
        if (column >= table->wanted || table->places[column].position != count)
            for (column = 0; column < table->wanted && table->places[column].position != count;)
                column++;
        if (column < table->wanted && !read_value(table, column, field, &values[column], status))
            return false;
        if (count == 0 && column >= table->wanted && is_summary(table, field))
            return lines_fail(&table->lines, status, "found a last row labelled %s, expected data only; remove it",
                              span_show(field).text);
        if (!span_empty(field))
            table->width = count + 1;
    }
    for (size_t i = 0; table->named && i < table->wanted; i++) {
        if (table->places[i].position == count && table->format->columns.items[i].may_be_empty &&
            fields_end_empty(table->lines.whole, table->separator)) {
            values[i] = NAN;
            count++;
            break;
        }
    }
    return check_width(table, count, status) && (!table->converts || convert(table, values, status));
}
