#include "common/text/table.h"

#include <math.h>
#include <string.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/text/ecsv.h"
#include "common/text/header.h"
#include "common/text/number.h"

enum { MOST_PREAMBLE_LINES = 200, RECENT_COMMENTS = 32, MOST_BREAKS_IN_ROW = 16 };

/* What stands above the first row. */
typedef struct {
    Header header;                   /* the last line of words, be it a header or a title; `width` is 0 without one */
    Lines comments[RECENT_COMMENTS]; /* the last so many, in a ring */
    size_t comment_count;
} Preamble;

/* A tag such as <bodies>, a rule of dashes under a header, or Markdown's fence. */
static bool is_decoration(Span line)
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
        if (!is_decoration(lines->line))
            return true;
    return false;
}

/* A first row with words in it must be reported, not skipped as a title: it gives itself away by being mostly
 * numbers, or by having a number and the shape of the row below. */
static bool looks_like_row(const Lines *lines, const TableFormat *format)
{
    size_t required = 0;
    for (size_t i = 0; i < format->column_count; i++)
        required += !format->columns[i].optional;
    const FieldCounts counts = fields_count(lines->line);
    if (counts.leading >= required || 2 * counts.numbers > counts.count)
        return true;
    Lines below = *lines;
    if (counts.numbers == 0 || !next_row(&below))
        return false;
    const FieldCounts next = fields_count(below.line);
    return counts.leading > 0 && counts.count == next.count && next.numbers >= counts.numbers;
}

static void warn_of_title(const Lines *title)
{
    log_warning("%s:%zu: %s is taken for a title and skipped", title->text->name, title->number,
                span_show(title->line).text);
}

/* The last comment that names all the required columns. */
static bool find_naming_comment(const Preamble *preamble, const TableFormat *format, Header *header)
{
    for (size_t back = 1; back <= size_min(preamble->comment_count, RECENT_COMMENTS); back++) {
        const Lines *lines = &preamble->comments[(preamble->comment_count - back) % RECENT_COMMENTS];
        Span comment = {0}, label;
        lines_comment(lines, &comment);
        span_cut(comment, ':', &label, &comment); /* "# columns: l b r" */
        *header = header_read(lines, comment, format);
        if (header->missing == 0)
            return true;
    }
    return false;
}

static bool offer_to_format(const Table *table, void *context, bool *taken, Status *status)
{
    *taken = false;
    return !table->format->preamble || table->format->preamble(context, &table->lines, taken, status);
}

/* Stops at the first row, and sets `waiting` if there is one. */
static bool read_preamble(Table *table, Preamble *preamble, void *context, Status *status)
{
    const TableFormat *format = table->format;
    Lines *lines = &table->lines;
    for (size_t count = 0; lines_next_any(lines);) {
        Span comment;
        if (lines_comment(lines, &comment)) {
            preamble->comments[preamble->comment_count++ % RECENT_COMMENTS] = *lines;
            continue;
        }
        if (is_decoration(lines->line))
            continue;
        if (++count > MOST_PREAMBLE_LINES)
            return lines_fail(lines, status, "found %s and %d lines of words above it, expected rows of numbers",
                              span_show(lines->line).text, MOST_PREAMBLE_LINES);
        bool taken;
        if (!offer_to_format(table, context, &taken, status))
            return false;
        const bool named = preamble->header.found > 0 && preamble->header.missing == 0;
        if (taken || (named && header_take_units(&preamble->header, lines, format)))
            continue;

        const Header header = header_read(lines, lines->whole, format);
        if (header.missing > 0 && (named || looks_like_row(lines, format))) {
            table->waiting = true;
            break;
        }
        if (preamble->header.width > 0 && fields_count(preamble->header.row).leading > 0)
            warn_of_title(&preamble->header.lines);
        preamble->header = header;
    }
    return true;
}

static size_t count_fields(Span line, char separator)
{
    Fields fields = fields_of(line, separator);
    size_t count = 0;
    for (Span field; fields_next(&fields, &field);)
        count++;
    return count;
}

static bool in_format_order(const Header *header, const TableFormat *format)
{
    for (size_t i = 0; i < format->column_count; i++)
        if (header->position[i] != i && header->position[i] != TABLE_ABSENT)
            return false;
    return true;
}

/* The rows may be separated otherwise than their header: our own body output's are. Tabs count one by one only where
 * that makes a row as wide as its header, since people also type several to line columns up. */
static char separator_under(const Header *header, const Lines *row, char guessed)
{
    const char own = header->separator;
    if (own == '\t' ? count_fields(row->whole, own) == header->width
                    : own != FIELDS_BLANKS && span_find(row->line, own))
        return own;
    return guessed;
}

static void adopt(Table *table, const Header *header)
{
    table->named = true;
    table->header_width = header->width;
    memcpy(table->position, header->position, sizeof table->position);
    memcpy(table->name, header->name, sizeof table->name);
}

/* A comment may be prose that happens to name the columns, so it places them only if it has a field for each of the
 * row's. One in the format's own order leaves the rows as free as they are without a header. */
static bool adopt_comment(Table *table, const Header *comment, Status *status)
{
    const char separator = separator_under(comment, &table->lines, table->separator);
    const size_t width = count_fields(table->lines.whole, separator);
    const bool usual = in_format_order(comment, table->format) && comment->width == comment->found;
    const bool complete = comment->found == table->format->column_count;
    if (!usual && comment->width != width) {
        if (complete && comment->width == comment->found)
            return lines_fail(&table->lines, status, "found %zu fields, expected the %zu that line %zu names", width,
                              comment->width, comment->lines.number);
        if (!in_format_order(comment, table->format))
            log_warning(
                "%s:%zu: this comment names columns, but not %zu of them, so they are read in their usual order",
                table->lines.text->name, comment->lines.number, width);
        return true;
    }
    Status doubt = {0}; /* the stock client accepts any comment */
    if (!header_check(comment, table->format, &doubt))
        log_warning("%s", doubt.message);
    if (!complete && comment->width > comment->found && width >= table->format->column_count)
        log_warning("%s:%zu: the columns are read by the names in this comment", table->lines.text->name,
                    comment->lines.number);
    adopt(table, comment);
    table->header_is_comment = true;
    table->named = !usual;
    if (table->named)
        table->separator = separator;
    else
        for (size_t i = 0; i < table->format->column_count; i++)
            table->position[i] = i;
    return true;
}

/* Whether the line of words just above the rows heads their columns. One that lacks a column may still do so, and is
 * then an error rather than a title to skip, since the rows could be in any order. */
static bool heads_columns(const Table *table, const Header *header, size_t row_width)
{
    const bool prose = header->separator == FIELDS_BLANKS && header->width > header->found;
    if (header->missing == 0)
        return !prose || header->width <= row_width;
    if (table->format->free_names && in_format_order(header, table->format))
        return false;
    if (header->found < 2 && header->lines.number + 1 < table->lines.number && !ecsv_is(table->lines.text))
        return false;
    if (header->found > 0)
        return header->width == row_width || !prose;
    const bool delimited = header->separator != FIELDS_BLANKS && header->separator == table->separator;
    return header->words == row_width && (delimited || ecsv_is(table->lines.text));
}

static bool choose_layout(Table *table, const Preamble *preamble, Status *status)
{
    const Header *header = &preamble->header;
    table->separator = fields_count(table->lines.line).separator;
    if (header->width > 0) {
        const char separator = separator_under(header, &table->lines, table->separator);
        const size_t row_width = count_fields(table->lines.whole, separator);
        if (heads_columns(table, header, row_width)) {
            table->separator = separator;
            adopt(table, header);
            return header_check(header, table->format, status);
        }
        if (header->width == row_width || header->missing == 0 || fields_count(header->row).leading > 0)
            warn_of_title(&header->lines);
    }
    Header comment;
    return !find_naming_comment(preamble, table->format, &comment) || adopt_comment(table, &comment, status);
}

bool table_open(Table *table, const Text *text, const TableFormat *format, void *context, Status *status)
{
    *table = (Table){.lines = lines_of(text), .format = format, .separator = FIELDS_BLANKS};
    table->wanted = format->column_count;
    for (size_t i = 0; i < TABLE_MAX_COLUMNS; i++)
        table->position[i] = i < format->column_count ? i : TABLE_ABSENT;
    Preamble preamble = {0};
    if (!read_preamble(table, &preamble, context, status))
        return false;
    return !table->waiting || choose_layout(table, &preamble, status);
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
    fields.plain = table->named ? table->header_width - 1 : 0;
    return fields;
}

static Span column_name(const Table *table, size_t column)
{
    return span_empty(table->name[column]) ? header_column_name(&table->format->columns[column]) : table->name[column];
}

/* Where both marks occur, one of them separates thousands, and 1,234 could mean either. */
static bool keeps_decimal_mark(Table *table, Span field)
{
    for (const char *mark = ".,"; *mark && !table->decimal_mark; mark++)
        if (span_find(field, *mark))
            table->decimal_mark = *mark;
    return !span_find(field, table->decimal_mark == ',' ? '.' : ',');
}

static bool read_value(Table *table, size_t column, Span field, double *value, Status *status)
{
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
    const Span name = column_name(table, column);
    return lines_fail(&table->lines, status, "found %s, expected %s for %.*s (column %zu)", span_show(field).text,
                      expected, (int)span_length(name), name.start, table->position[column] + 1);
}

static bool check_width(const Table *table, size_t count, Status *status)
{
    size_t needed = 0, first_missing = TABLE_ABSENT;
    for (size_t i = 0; i < table->wanted; i++) {
        if (table_has(table, i) && table->position[i] >= count) {
            needed = size_max(needed, table->position[i] + 1);
            if (first_missing == TABLE_ABSENT)
                first_missing = i;
        }
    }
    if (needed > 0) {
        const Span name = column_name(table, first_missing);
        return lines_fail(&table->lines, status, "found %zu column%s, expected %zu: there is no %.*s", count,
                          count == 1 ? "" : "s", needed, (int)span_length(name), name.start);
    }
    /* A field too many, or one too few between blanks, would have moved the others from under their names. */
    const bool shifted =
        table->width > table->header_width || (table->separator == FIELDS_BLANKS && count < table->header_width);
    if (table->named && shifted)
        return lines_fail(&table->lines, status, "found %zu columns, expected the header's %zu", table->width,
                          table->header_width);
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

bool table_values(Table *table, double *values, Status *status)
{
    Fields fields = table_fields(table);
    size_t count = 0;
    table->width = 0;
    for (Span field; fields_next(&fields, &field); count++) {
        size_t column = count;
        if (column >= table->wanted || table->position[column] != count)
            for (column = 0; column < table->wanted && table->position[column] != count;)
                column++;
        if (column < table->wanted && !read_value(table, column, field, &values[column], status))
            return false;
        if (count == 0 && column >= table->wanted && is_summary(table, field))
            return lines_fail(&table->lines, status, "found a last row labelled %s, expected data only; remove it",
                              span_show(field).text);
        if (!span_empty(field))
            table->width = count + 1;
    }
    return check_width(table, count, status);
}
