#include "common/text/span.h"

#include <stdio.h>
#include <string.h>

Span span_of(const char *string)
{
    return (Span){string, string + strlen(string)};
}

const char *span_find(Span span, char mark)
{
    return span_empty(span) ? NULL : memchr(span.start, mark, span_length(span));
}

Span span_trim(Span span)
{
    for (size_t length; (length = span_blank(span)) > 0;)
        span.start += length;
    while (!span_empty(span) && span_blank((Span){span.end - 1, span.end}))
        span.end -= span_length(span) > 1 && span_blank((Span){span.end - 2, span.end}) == 2 ? 2 : 1;
    return span;
}

Span span_unquote(Span span)
{
    span = span_trim(span);
    if (span_length(span) >= 2 && (*span.start == '"' || *span.start == '\'') && span.end[-1] == *span.start)
        return span_trim((Span){span.start + 1, span.end - 1});
    return span;
}

bool span_take(Span *span, const char *prefix)
{
    const char *c = span->start;
    for (; *prefix; prefix++, c++)
        if (c == span->end || char_lower(*c) != char_lower(*prefix))
            return false;
    span->start = c;
    return true;
}

bool span_is(Span span, const char *word)
{
    return span_take(&span, word) && span_empty(span);
}

bool span_cut(Span span, char mark, Span *before, Span *after)
{
    const char *at = span_find(span, mark);
    if (!at)
        return false;
    *before = span_trim((Span){span.start, at});
    *after = span_trim((Span){at + 1, span.end});
    return true;
}

SpanShown span_show(Span span)
{
    SpanShown shown = {"nothing"};
    const size_t most = sizeof shown.text - sizeof "\"...\"";
    const bool cut = span_length(span) > most;
    if (!span_empty(span))
        snprintf(shown.text, sizeof shown.text, "\"%.*s%s\"", (int)(cut ? most : span_length(span)), span.start,
                 cut ? "..." : "");
    return shown;
}

uint32_t utf8_take(const unsigned char **text)
{
    const unsigned char *c = (*text)++;
    const unsigned more = *c >= 0xf0 ? 3 : *c >= 0xe0 ? 2 : *c >= 0xc2 ? 1 : 0;
    uint32_t code = *c & (0x3fU >> more);
    for (unsigned i = 1; i <= more; i++) {
        if ((c[i] & 0xc0) != 0x80)
            return *c;
        code = code << 6 | (c[i] & 0x3fU);
    }
    if (more == 0 || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
        return *c;
    *text += more;
    return code;
}
