#include "common/text/fields.h"

#include "common/text/number.h"

/* In a very long line, no more fields than this are counted. */
enum { COUNTED_FIELDS = 4096 };

Fields fields_of(Span line, char separator)
{
    return (Fields){.rest = line, .separator = separator};
}

/* Just past the quote that closes the one at the span's start; or the start, if it opens or closes none. */
static const char *past_quotes(Span span)
{
    if (span_empty(span) || (*span.start != '"' && *span.start != '\''))
        return span.start;
    for (const char *c = span.start + 1; c < span.end; c++) {
        if (*c != *span.start)
            continue;
        if (c + 1 == span.end || c[1] != *c)
            return c + 1;
        c++; /* a doubled quote stands for itself */
    }
    return span.start;
}

bool fields_next(Fields *fields, Span *field)
{
    if (fields->done)
        return false;
    Span rest = fields->rest;
    const char separator = fields->separator;
    const bool blanks = separator == FIELDS_BLANKS, comments = fields->plain == 0;
    for (size_t length; (length = span_blank(rest)) > 0 && (blanks || *rest.start != separator);)
        rest.start += length;

    const char *c = past_quotes(rest);
    while (c < rest.end && (blanks ? !span_blank((Span){c, rest.end}) : *c != separator) && !(comments && *c == '#'))
        c++;
    fields->done = c == rest.end || *c == '#';
    fields->rest.start = fields->done ? rest.end : c + !blanks;
    fields->plain -= !comments;
    *field = span_unquote((Span){rest.start, c});
    return c > rest.start || !fields->done;
}

bool fields_end_empty(Span line, char separator)
{
    while (!span_empty(line) && line.end[-1] == ' ')
        line.end--;
    return !span_empty(line) && line.end[-1] == separator;
}

static FieldCounts count_with(Span line, char separator)
{
    FieldCounts counts = {.separator = separator};
    Fields fields = fields_of(line, separator);
    Span field;
    for (size_t i = 0; i < COUNTED_FIELDS && fields_next(&fields, &field); i++) {
        double value;
        const bool number = number_parse(field, &value);
        if (span_empty(field))
            continue;
        counts.leading += number && counts.leading == counts.count;
        counts.numbers += number;
        counts.count++;
    }
    return counts;
}

/* Among equals the one with fewer other fields wins, so that "1,5;2,5" is not split at its commas. */
FieldCounts fields_count(Span line)
{
    FieldCounts best = count_with(line, FIELDS_BLANKS);
    for (const char *separator = FIELDS_SEPARATORS; *separator; separator++) {
        if (*separator == FIELDS_BLANKS || *separator == '\t' || !span_find(line, *separator))
            continue;
        const FieldCounts counts = count_with(line, *separator);
        const bool tidier = counts.numbers == best.numbers && counts.numbers > 0 && counts.count < best.count;
        if (counts.numbers > best.numbers || tidier)
            best = counts;
    }
    return best;
}
