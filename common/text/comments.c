#include "common/text/comments.h"

#include <string.h>

#include "common/base/array.h"
#include "common/text/ecsv.h"
#include "common/text/number.h"
#include "common/text/unit.h"

enum { LONGEST_REMARK = 400 };

bool comment_words(const Lines *lines, Span *text)
{
    if (!lines_comment(lines, text))
        return false;
    while (!span_empty(*text) && strchr("#%! \t", *text->start))
        text->start++;
    const Span whole = span_trim(*text);
    if (span_length(whole) > 4 && strchr("[(", *whole.start) && whole.start[1] == '\'' && whole.end[-2] == '\'')
        *text = (Span){whole.start + 1, whole.end - 1};
    return true;
}

/* SExtractor gives each column a comment of its own: its number, then its name. */
static bool take_ordinal(Span *text, int64_t *ordinal)
{
    enum { LIKELY_COLUMNS = 24 };
    Fields fields = fields_of(*text, FIELDS_BLANKS);
    Span first;
    if (!fields_next(&fields, &first) || !number_parse_whole(first, 1, LIKELY_COLUMNS, ordinal))
        return false;
    *text = fields.rest;
    return true;
}

static bool check_place(const Table *table, const Lines *lines, int64_t ordinal, Span rest, Status *status)
{
    const TableColumns columns = table->format->columns;
    Labels labels = labels_of(rest, FIELDS_BLANKS, false);
    Label label;
    if (table->named || !labels_next(&labels, &label))
        return true;
    for (size_t i = 0; i < columns.count; i++)
        if (name_among(label.name, columns.items[i].names) && !table->places[i].chosen &&
            table->places[i].position + table->index_fields + 1 != (size_t)ordinal)
            return lines_fail(lines, status,
                              "found %s listed as column %d, expected the names on one line; or give their numbers "
                              "with --columns",
                              span_show(label.name).text, (int)ordinal);
    return true;
}

/* A comment with a number of its own describes something else, as "within 500 pc" does. One that also has the column's
 * usual unit tells of a conversion. */
static bool check_unit(const TableColumn *column, const Lines *lines, Span words, Status *status)
{
    const Unit wanted = unit_parse(span_of(column->unit));
    Span other = {0};
    for (Span word; unit_next(&words, &word);) {
        const Unit unit = span_length(word) > 1 ? unit_parse(word) : (Unit){0};
        double value;
        if (number_parse(word, &value) || unit_equals(unit, wanted))
            return true;
        if (unit.kind == wanted.kind && !(char_is_digit(*word.start) && !span_find(word, 'e') && !span_find(word, '^')))
            other = word;
    }
    return span_empty(other) ||
           lines_fail(lines, status,
                      "found the unit %s in a comment, where %s would be read in %s; if it is that column's, put it in "
                      "the header, as in \"NAME [UNIT]\", and if not, put %s there",
                      span_show(other).text, span_show(column_name(column)).text, column->unit, column->unit);
}

static bool check_units(const Table *table, const Lines *lines, Span text, Status *status)
{
    const TableColumns columns = table->format->columns;
    char words[LONGEST_REMARK];
    const size_t length = size_min(span_length(text), sizeof words);
    for (size_t i = 0; i < length; i++)
        words[i] = (char)(strchr(":=[]()", text.start[i]) ? ',' : text.start[i]);
    for (size_t i = 0; i < columns.count; i++) {
        const TableColumn *column = &columns.items[i];
        const bool is_open =
            table_has(table, i) && table->places[i].position < table->header.width && !table->places[i].declared;
        if (is_open && column->unit && *column->unit &&
            !check_unit(column, lines, (Span){words, words + length}, status))
            return false;
    }
    return true;
}

bool comments_check(const Table *table, Status *status)
{
    if (ecsv_is(table->lines.text))
        return true;
    Lines lines = lines_of(table->lines.text);
    for (Span text; lines_next_any(&lines) && lines.number < table->lines.number;) {
        Span line = lines.line;
        if (span_take(&line, "Byte-by-byte Description"))
            return lines_fail(&lines, status,
                              "found a table in the CDS or MRT format, expected columns under one line "
                              "of names; astropy and TOPCAT can save it as ECSV");
        if (!comment_words(&lines, &text) || lines.number == table->header.lines.number ||
            lines.number == table->header.units_line.number)
            continue;
        int64_t ordinal;
        if ((take_ordinal(&text, &ordinal) && !check_place(table, &lines, ordinal, text, status)) ||
            !check_units(table, &lines, text, status))
            return false;
    }
    return true;
}
