/* Opens a table: reads what stands above its first row, and settles where each column is. */
#include <string.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/text/comments.h"
#include "common/text/ecsv.h"
#include "common/text/heading.h"
#include "common/text/number.h"
#include "common/text/unit.h"

enum { MOST_PREAMBLE_LINES = 200 };

/* The lines above the first row that are neither comments nor the format's own. */
typedef struct {
    Lines words[MOST_PREAMBLE_LINES]; /* a header, or titles */
    size_t word_count;
    bool named, typed; /* one of them names every column; a row of types has followed */
    Lines units_line;  /* a comment may be this too; its number is 0 without one */
    Span units;
} Preamble;

static bool next_row(Lines *lines)
{
    while (lines_next(lines))
        if (!table_is_decoration(lines->line))
            return true;
    return false;
}

/* A first row with words in it must be reported, not skipped as a title: it gives itself away by being mostly
 * numbers, or by having a number and the shape of the row below. */
static bool looks_like_row(const Lines *lines, TableColumns columns)
{
    size_t required = 0;
    for (size_t i = 0; i < columns.count; i++)
        required += !columns.items[i].optional;
    const FieldCounts counts = fields_count(lines->line);
    if (counts.leading >= required || 2 * counts.numbers > counts.count)
        return true;
    Lines below = *lines;
    if (counts.numbers == 0 || !next_row(&below))
        return false;
    const FieldCounts next = fields_count(below.line);
    return counts.leading > 0 && counts.count == next.count && next.numbers >= counts.numbers;
}

/* Under a header, one known unit among words makes a row of units, and so do dashes alone. Elsewhere, nearly all must
 * be known. The only number allowed is 1, the unit of a pure number. */
static bool is_unit_row(Span text, bool under_header)
{
    size_t known = 0, ones = 0, others = 0, dashes = 0;
    for (Span word; unit_next(&text, &word);) {
        const Unit unit = unit_parse(span_unquote(word));
        double value;
        if (!number_parse(span_unquote(word), &value)) {
            known += unit_is_known(unit) && (span_length(word) > 1 || under_header);
            others += unit.kind == UNIT_UNKNOWN;
            dashes += span_is(word, "-") || span_is(word, "--") || span_is(word, "---");
            others += span_is(word, "->") || span_is(word, "=>") ? 2 : 0;
        } else if (value == 1) {
            ones++;
        } else {
            return false;
        }
    }
    return under_header ? known > 0 || ones + others == 0
                        : (known > 1 && known >= 2 * others) || (known == 1 && dashes > 1 && others == 0);
}

static bool is_type_row(const Lines *lines, const Header *header)
{
    Labels labels = labels_of(lines->whole, header->separator, false);
    for (Label label; labels_next(&labels, &label);)
        if (!span_empty(label.text) && !label_is_type(&label))
            return false;
    return true;
}

/* IPAC's header ends with what each column has for a missing value. Only its lines have bars. */
static bool is_null_row(const Preamble *preamble, const Lines *lines)
{
    Lines below = *lines;
    return preamble->typed && *lines->line.start == '|' && next_row(&below) && *below.line.start != '|';
}

static void note_units(Preamble *preamble, const Lines *lines, Span units)
{
    preamble->units_line = *lines;
    preamble->units = units;
}

/* Takes a row of types, units or missing values. */
static bool take_annotation(Preamble *preamble, const Lines *lines, const Header *header)
{
    if (preamble->word_count > 0 && !header->numbered && header->found < 2 && is_type_row(lines, header))
        return preamble->typed = true;
    if (header->missing > 0 && is_unit_row(lines->whole, preamble->named)) {
        note_units(preamble, lines, lines->whole);
        return true;
    }
    return is_null_row(preamble, lines);
}

/* Stops at the first row, and sets `waiting` if there is one. */
static bool read_preamble(Table *table, Preamble *preamble, void *context, Status *status)
{
    const TableFormat *format = table->format;
    Lines *lines = &table->lines;
    for (size_t count = 0; next_row(lines);) {
        if (*lines->line.start == '\\') /* IPAC's keywords and comments */
            continue;
        if (++count > MOST_PREAMBLE_LINES)
            return lines_fail(lines, status, "found %s and %d lines of words above it, expected rows of numbers",
                              span_show(lines->line).text, MOST_PREAMBLE_LINES);
        bool taken = false;
        if (format->preamble && !format->preamble(context, lines, &taken, status))
            return false;
        if (taken)
            continue;
        const Header header = header_read(lines, lines->whole, false, format->columns, format->choices);
        if (take_annotation(preamble, lines, &header))
            continue;
        const bool heads_ecsv = count == 1 && ecsv_is(lines->text) && header.numbered;
        if (header.missing > 0 && !heads_ecsv && (preamble->named || looks_like_row(lines, format->columns))) {
            table->waiting = true;
            break;
        }
        preamble->words[preamble->word_count++] = *lines;
        preamble->named = header.missing == 0;
    }
    return true;
}

/* IPAC has bars round its header and none in its rows. */
static Span without_border(Span text, const Table *table)
{
    Span inner = span_trim(text);
    return !span_find(table->lines.line, '|') && span_take(&inner, "|") ? inner : text;
}

/* A line of its own outranks any comment, unless it only numbers the columns. Among equals the last counts. */
static int rank_of(const Heading *heading)
{
    return (int)heading->kind + (!heading->header.comment && heading->kind >= HEADING_FAULTY ? HEADING_NAMES : 0);
}

static void consider(Heading *best, const Heading *heading)
{
    if (heading->kind != HEADING_TITLE && rank_of(heading) >= rank_of(best))
        *best = *heading;
}

static void search_comments(const Table *table, Preamble *preamble, Heading *best)
{
    Lines lines = lines_of(table->lines.text);
    for (Span text, caption, rest; lines_next_any(&lines) && lines.number < table->lines.number;) {
        if (!comment_words(&lines, &text))
            continue;
        const bool captioned = span_cut(text, ':', &caption, &rest) && name_among(caption, "unit|units");
        if (captioned ? is_unit_row(rest, false) || unit_is_known(unit_parse(rest)) : is_unit_row(text, false)) {
            const bool names_too = header_read(&lines, text, false, table->format->columns, NULL).found > 1;
            if (!names_too && lines.number > preamble->units_line.number)
                note_units(preamble, &lines, captioned ? rest : text);
            if (!names_too)
                continue;
        }
        const Heading heading = heading_judge(table, &lines, without_border(text, table));
        consider(best, &heading);
    }
}

static void search_words(const Table *table, const Preamble *preamble, Heading *best)
{
    for (size_t i = 0; i < preamble->word_count; i++) {
        const Lines *lines = &preamble->words[i];
        const Heading heading = heading_judge(table, lines, without_border(lines->whole, table));
        const bool last = i + 1 == preamble->word_count;
        if (heading.kind == HEADING_TITLE &&
            (fields_count(lines->line).leading > 0 ||
             (last && (heading.header.width == heading.row_width || heading.header.missing == 0))))
            log_warning("%s:%zu: %s is taken for a title and skipped", lines->text->name, lines->number,
                        span_show(lines->line).text);
        consider(best, &heading);
    }
}

/* Whether it could be the numbers of some columns that were picked from a wider table, such as 2,3,5. */
static bool picks_columns(Span line)
{
    Fields fields = fields_of(line, ',');
    int64_t last = -1;
    for (Span field; fields_next(&fields, &field);)
        if (span_find(field, '.') || !number_parse_whole(field, last + 1, 30, &last))
            return false;
    return true;
}

static void warn_of_first_row(const Lines *first)
{
    log_warning("%s:%zu: %s is read as a row; if it is a header that numbers the columns, remove it", first->text->name,
                first->number, span_show(first->line).text);
}

/* pandas heads unnamed columns 0,1,2. That is a header if the rows below are not written as whole numbers. */
static void search_first_row(Table *table, Heading *best)
{
    const Lines first = table->lines;
    Table below = *table;
    if (table->format->rows_only || !next_row(&below.lines))
        return;
    below.separator = fields_count(below.lines.line).separator;
    const Heading heading = heading_judge(&below, &first, first.whole);
    if (heading.kind != HEADING_NUMBERS) {
        if (below.separator == ',' && picks_columns(first.line) && span_find(below.lines.line, '.'))
            warn_of_first_row(&first);
        return;
    }
    const Span rest = {first.whole.end, first.text->data + first.text->size};
    if (heading.indexed || heading.header.index_fields > 0 || span_find(rest, '.') ||
        (heading.separator != ',' && span_find(rest, ','))) {
        *best = heading;
        *table = below;
    } else {
        warn_of_first_row(&first);
    }
}

/* Without names, a first column that counts the rows may be an index or data. */
static bool check_no_index(const Table *table, const Heading *heading, Status *status)
{
    const TableColumns columns = table->format->columns;
    size_t needed = columns.count;
    while (needed > 0 && columns.items[needed - 1].optional)
        needed--;
    if (table->named || table->index_fields > 0 || heading->row_width <= needed || table->places[0].position != 0 ||
        table->places[0].chosen || heading_counted_rows(table, table->separator) < 3)
        return true;
    return lines_fail(&table->lines, status,
                      "found a first column that counts the rows, which may be an index or %s; name the columns in a "
                      "header, or number them with --columns",
                      span_show(column_name(&columns.items[0])).text);
}

/* A comment that has the usual order leaves the rows as free as they are without one, as in the stock client. */
static bool adopt(Table *table, const Heading *heading, Status *status)
{
    const TableColumns columns = table->format->columns;
    const Header *header = &table->header;
    const bool chosen = columns_any_chosen(table->format->choices, columns);
    const bool usual = header->comment && heading_is_usual(header, columns) && header->width == header->found;
    Placing placing = heading->kind <= HEADING_NUMBERS ? PLACE_IN_ORDER : PLACE_BY_NAME;
    if (!chosen && (heading->kind == HEADING_AGREES || (heading->kind == HEADING_NAMES && usual)))
        placing = PLACE_AGREED;
    if (!header_place(header, placing, columns, table->format->choices, table->places, status))
        return false;
    if (placing == PLACE_BY_NAME && header->width + heading->indexed != heading->row_width &&
        heading->kind != HEADING_NAMES)
        return lines_fail(&table->lines, status, "found %zu fields, expected the %zu that line %zu names%s",
                          heading->row_width, header->width, header->lines.number,
                          heading->row_width == header->width + 1 ? "; an index column needs a name too" : "");
    table->named = placing == PLACE_BY_NAME;
    table->separator = heading->separator;
    table->index_fields = heading->indexed;
    if (placing == PLACE_IN_ORDER && !chosen) {
        table->index_fields += header->index_fields;
        for (size_t i = 0; i < columns.count; i++)
            table->places[i].position = i;
    }
    for (size_t i = 0; i < columns.count; i++) {
        table->converts |= table->places[i].times != 0;
        table->reach = size_max(table->reach, table_has(table, i) ? table->places[i].position + 1 : 0);
    }
    return check_no_index(table, heading, status) && comments_check(table, status);
}

static bool choose_layout(Table *table, Preamble *preamble, Status *status)
{
    table->separator = fields_count(table->lines.line).separator;
    Heading best = {.separator = table->separator,
                    .row_width = heading_count_fields(table->lines.whole, table->separator)};
    best.header = header_read(&table->lines, span_of(""), false, table->format->columns, NULL);
    best.header.width = best.row_width;
    search_words(table, preamble, &best);
    if (!ecsv_is(table->lines.text) || preamble->word_count == 0)
        search_comments(table, preamble, &best);
    if (best.kind == HEADING_TITLE)
        search_first_row(table, &best);
    table->header = best.header;
    table->header.units_line = preamble->units_line;
    table->header.units = without_border(preamble->units, table);
    if (!best.header.numbered)
        table->header.index_fields = 0;
    return adopt(table, &best, status);
}

bool table_open(Table *table, const Text *text, const TableFormat *format, void *context, Status *status)
{
    *table = (Table){.lines = lines_of(text), .format = format, .separator = FIELDS_BLANKS};
    table->wanted = format->columns.count;
    for (size_t i = 0; i < TABLE_MAX_COLUMNS; i++)
        table->places[i].position = i < table->wanted ? i : TABLE_ABSENT;
    Preamble preamble = {0};
    return read_preamble(table, &preamble, context, status) &&
           (!table->waiting || choose_layout(table, &preamble, status));
}
