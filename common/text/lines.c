#include "common/text/lines.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/base/array.h"
#include "common/text/fields.h"
#include "common/text/number.h"

Lines lines_of(const Text *text)
{
    const Span none = {text->data, text->data};
    return (Lines){.text = text, .whole = none, .line = none};
}

static Span without_padding(Span line)
{
    for (line = span_trim(line); !span_empty(line); line = span_trim(line)) {
        const size_t length = span_length(line);
        const bool empty_quotes = length >= 2 && line.end[-1] == '"' && line.end[-2] == '"' &&
                                  (length == 2 || line.end[-3] == ',' || line.end[-3] == ';' || line.end[-3] == '\t');
        if (!empty_quotes && line.end[-1] != ',' && line.end[-1] != ';')
            break;
        line.end -= empty_quotes ? 2 : 1;
    }
    return line;
}

bool lines_next_any(Lines *lines)
{
    const char *const end = lines->text->data + lines->text->size;
    do {
        const char *start = lines->whole.end + (lines->number > 0);
        if (start >= end)
            return false;
        lines->whole = (Span){start, span_find((Span){start, end}, '\n')};
        lines->line = without_padding(lines->whole);
        lines->number++;
    } while (span_empty(lines->line));
    return true;
}

bool lines_comment(const Lines *lines, Span *comment)
{
    Span rest = lines->line;
    if (span_empty(rest) || !strchr("\"#%/", *rest.start))
        return false;
    span_take(&rest, "\""); /* a spreadsheet quotes a comment that holds its separator */
    /* What a spreadsheet leaves in a cell whose formula failed. */
    static const char *const failures[] = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"};
    for (size_t i = 0; i < COUNT_OF(failures); i++)
        if (span_take(&rest, failures[i]))
            return false;
    if (!span_take(&rest, "#") && !span_take(&rest, "%") && !span_take(&rest, "//"))
        return false;
    *comment = rest;
    return true;
}

bool lines_next(Lines *lines)
{
    Span comment;
    while (lines_next_any(lines))
        if (!lines_comment(lines, &comment))
            return true;
    return false;
}

static Span past_cell_borders(Span span)
{
    while (!span_empty(span = span_trim(span)) && strchr("\",;", *span.start))
        span.start++;
    return span;
}

bool lines_setting(const Lines *lines, Span *key, Span *value)
{
    Span rest = past_cell_borders(lines->line);
    key->start = rest.start;
    while (!span_empty(rest) && (char_is_letter(*rest.start) || *rest.start == '_'))
        rest.start++;
    key->end = rest.start;
    rest = past_cell_borders(rest);
    if (span_empty(*key) || !(span_take(&rest, "=") || span_take(&rest, ":")))
        return false;
    rest = past_cell_borders(rest);
    const char *comment = span_find(rest, '#');
    *value = span_trim((Span){rest.start, comment ? comment : rest.end});
    value->end -= !span_empty(*value) && value->end[-1] == '"';
    return true;
}

void lines_report(const Lines *lines, Status *status, const char *format, ...)
{
    char message[sizeof status->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    status_set(status, ERROR_INPUT, "%s:%zu: %s", lines->text->name, lines->number, message);
}

bool lines_numbers(const Lines *lines, Span list, const char *what, double *values, size_t capacity, size_t *count,
                   Status *status)
{
    /* Where there is room for one number only, the comma of "0,5" is a decimal one. */
    double single;
    const bool is_single = capacity == 1 && number_parse(span_unquote(list), &single);
    Fields fields = fields_of(list, (char)(is_single ? FIELDS_BLANKS : fields_count(list).separator));
    Span field;
    for (*count = 0; fields_next(&fields, &field); ++*count) {
        double value;
        if (!number_parse(field, &value) || !isfinite(value))
            return lines_fail(lines, status, "found %s, expected a finite number for %s", span_show(field).text, what);
        if (*count < capacity)
            values[*count] = value;
    }
    return true;
}
