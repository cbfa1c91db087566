#include "common/text/heading.h"

#include <string.h>

#include "common/base/array.h"
#include "common/text/ecsv.h"
#include "common/text/number.h"

size_t heading_count_fields(Span line, char separator)
{
    Fields fields = fields_of(line, separator);
    size_t count = 0;
    for (Span field; fields_next(&fields, &field);)
        count++;
    return count;
}

static Span first_field(const Table *table, char separator)
{
    Fields fields = fields_of(table->lines.whole, separator);
    Span field = {0};
    fields_next(&fields, &field);
    return field;
}

static bool is_row_number(Span field, int64_t *number)
{
    return !span_find(field, '.') && number_parse_whole(field, 0, INT64_MAX, number);
}

size_t heading_counted_rows(const Table *table, char separator)
{
    Table ahead = *table;
    int64_t start = 0, count = 0;
    for (int64_t number; table_next(&ahead); count++) {
        if (!is_row_number(first_field(&ahead, separator), &number))
            return 0;
        start = count == 0 ? number == 1 : start;
        if (number != start + count)
            return 0;
    }
    return (size_t)count;
}

/* Whether every row starts with a word or a whole number, and the first two differ. */
static bool has_row_labels(const Table *table, char separator)
{
    Table ahead = *table;
    const Span first = first_field(table, separator);
    for (size_t row = 0; table_next(&ahead); row++) {
        const Span field = first_field(&ahead, separator);
        int64_t whole;
        double value;
        if ((number_parse(field, &value) && !is_row_number(field, &whole)) || (row == 1 && name_equals(field, first)))
            return false;
    }
    return true;
}

/* With one field more than the header, the rows start with an index or end with something else. pandas leaves a blank
 * above its index, and R quotes its own. Failing those signs, the field must count the rows where the column that the
 * header puts first would not. */
static bool has_index(const Table *table, const Heading *heading)
{
    const Header *header = &heading->header;
    if (heading->row_width != header->width + 1)
        return false;
    const Span row = table->lines.whole;
    const bool gap = span_blank(header->lines.whole) && !span_blank(row);
    const bool quoted = *row.start == '"' && *header->lines.whole.start == '"';
    if (!header->comment && (gap || quoted))
        return has_row_labels(table, heading->separator);
    const TableColumns columns = table->format->columns;
    for (size_t i = 0; i < columns.count; i++) {
        const TableColumn *column = &columns.items[i];
        if (header->first[i] == 0 && (column->unit || column->logical))
            return heading_counted_rows(table, heading->separator) > (column->unit ? 1U : 2U);
    }
    return header->numbered && heading_counted_rows(table, heading->separator) > 2;
}

bool heading_is_usual(const Header *header, TableColumns columns)
{
    for (size_t i = 0; i < columns.count; i++)
        if (header->first[i] != i && header->first[i] != TABLE_ABSENT)
            return false;
    return true;
}

static bool starts_with_whole_numbers(const Table *table, char separator, size_t count)
{
    Fields fields = fields_of(table->lines.whole, separator);
    Span field;
    int64_t number;
    for (size_t i = 0; i < count; i++)
        if (!fields_next(&fields, &field) || !number_parse_whole(field, INT64_MIN, INT64_MAX, &number))
            return false;
    return true;
}

/* A line that names every required column, but not field by field. "Stars in l b r order" agrees with the rows, and
 * "r l b from SDSS" cannot be passed over. Names that are strewn through a sentence say nothing of their order. */
static HeadingKind judge_loose(const Table *table, const Heading *heading)
{
    const Header *header = &heading->header;
    const TableColumns columns = table->format->columns;
    size_t least = TABLE_ABSENT, most = 0, unnamed_before = 0;
    bool rising = true;
    for (size_t i = 0; i < columns.count; i++) {
        unnamed_before += least == TABLE_ABSENT && header->first[i] == TABLE_ABSENT;
        if (header->first[i] == TABLE_ABSENT)
            continue;
        rising &= header->first[i] >= most;
        least = size_min(least, header->first[i]);
        most = size_max(most, header->first[i]);
    }
    const bool adjacent = most - least + 1 == header->found;
    if (!header->comment && !header->prose && header->width < heading->row_width)
        return HEADING_FAULTY;
    const bool fills_row = heading->row_width == unnamed_before + header->found || (header->prose && adjacent);
    if (heading_is_usual(header, columns) ||
        (rising && fills_row && starts_with_whole_numbers(table, heading->separator, unnamed_before)))
        return HEADING_AGREES;
    const bool listed = adjacent || (2 * header->customary > header->width && !(header->prose && rising));
    return listed ? HEADING_FAULTY : HEADING_TITLE;
}

static bool has_short_name(const Header *header, TableColumns columns)
{
    Labels labels = header_labels(header);
    for (Label label; labels_next(&labels, &label);)
        for (size_t i = 0; i < columns.count; i++)
            if (header->first[i] == label.position && span_length(label.name) <= 4 && !columns.items[i].optional)
                return true;
    return false;
}

/* Whether a line that lacks a column is a header all the same, such as "ra dec g0" and unlike "My star catalogue". */
static bool lists_names(const Table *table, const Heading *heading)
{
    const Header *header = &heading->header;
    const bool as_wide = header->width == heading->row_width;
    if (!header->comment && ecsv_is(table->lines.text))
        return true;
    if (!header->comment && as_wide && header->separator != FIELDS_BLANKS && header->separator == heading->separator &&
        heading_count_fields(header->lines.line, header->separator) == header->width)
        return true;
    if (header->prose || header->width < 2 || (header->has_values && (header->comment || header->found < 2)))
        return false;
    const bool customary = 2 * header->customary > header->width;
    if (!as_wide)
        return customary &&
               (header->found > header->missing || (header->width + 1 == heading->row_width && header->width > 2));
    const bool just_above = !header->comment && header->lines.number + 1 == table->lines.number;
    return customary || header->coded == header->width || (just_above && header->found > 0) ||
           (header->separator != FIELDS_BLANKS && header->single_words == header->width &&
            (!header->comment || header->found > 0 || header->separator == heading->separator)) ||
           (header->width <= 3 * header->found && has_short_name(header, table->format->columns));
}

static HeadingKind judge(const Table *table, const Heading *heading)
{
    const Header *header = &heading->header;
    const TableFormat *format = table->format;
    const bool suits = header->width + heading->indexed == heading->row_width;
    if (header->numbered)
        return suits ? HEADING_NUMBERS : HEADING_TITLE;
    if (header->comment && format->stock_label && header_find(header, format->stock_label) == 0 &&
        heading_is_usual(header, format->columns) && !heading->indexed)
        return HEADING_AGREES;
    if (header->missing > 0)
        return lists_names(table, heading) ? HEADING_FAULTY : HEADING_TITLE;
    /* Between separators other than blanks, a row's last cells may be empty, or hold a # or a line break. */
    const bool cells =
        !header->comment && header->separator != FIELDS_BLANKS && header->separator == heading->separator;
    return (suits && !header->prose) || cells ? HEADING_NAMES : judge_loose(table, heading);
}

/* The rows may be separated otherwise than their header: our own body output's are. Tabs count one by one only where
 * that makes a row as wide as its header, since people also type several to line columns up. */
static char separator_under(const Header *header, const Table *table)
{
    const char own = header->separator;
    const size_t count = heading_count_fields(table->lines.whole, own);
    if (own == '\t' ? count == header->width || count + fields_end_empty(table->lines.whole, own) == header->width
                    : own != FIELDS_BLANKS && span_find(table->lines.line, own))
        return own;
    return table->separator;
}

static Heading judge_as(const Table *table, const Lines *lines, Span text, bool bare_units)
{
    Heading heading = {.header = header_read(lines, text, bare_units, table->format->columns, table->format->choices)};
    const Header *header = &heading.header;
    heading.separator = separator_under(header, table);
    heading.row_width = heading_count_fields(table->lines.whole, heading.separator);
    heading.indexed = (header->missing == 0 || header->numbered) && !header->prose && has_index(table, &heading);
    heading.kind = judge(table, &heading);
    return heading;
}

/* What follows the colon of "Columns: l b r". */
static bool cut_caption(Span text, Span *rest)
{
    Span caption;
    if (!span_cut(text, ':', &caption, rest) || span_empty(caption) || char_is_digit(caption.end[-1]) ||
        span_is(caption, "Unnamed"))
        return false;
    for (const char *c = caption.start; c < caption.end; c++)
        if (strchr(";|\t\"", *c))
            return false;
    return true;
}

Heading heading_judge(const Table *table, const Lines *lines, Span text)
{
    Heading heading = judge_as(table, lines, text, false);
    Span rest;
    if (cut_caption(text, &rest)) {
        const Heading after = judge_as(table, lines, rest, false);
        if (after.header.found >= heading.header.found && (after.header.comment || heading.kind != HEADING_NAMES))
            heading = after;
    }
    if (heading.header.missing > 0 || heading.header.width <= heading.row_width)
        return heading;
    const Heading with_units = judge_as(table, lines, heading.header.row, true);
    return with_units.kind == HEADING_NAMES ? with_units : heading;
}
