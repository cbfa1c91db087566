/* A stretch of text that belongs to someone else and has no NUL at its end. */
#ifndef COMMON_TEXT_SPAN_H
#define COMMON_TEXT_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *start, *end;
} Span;

static inline size_t span_length(Span span)
{
    return (size_t)(span.end - span.start);
}

static inline bool span_empty(Span span)
{
    return span.start == span.end;
}

Span span_of(const char *string);

/* How many bytes the blank at the span's start takes; 0 if there is none. No-break spaces are blanks too. */
static inline size_t span_blank(Span span)
{
    if (span_empty(span))
        return 0;
    const unsigned char c = (unsigned char)*span.start;
    if (c == ' ' || (c >= '\t' && c <= '\r') || c == 0xa0) /* the last is Latin-1's */
        return 1;
    return c == 0xc2 && span_length(span) > 1 && span.start[1] == '\xa0' ? 2 : 0;
}

/* Unlike <ctype.h>'s, these do not depend on the locale. */
static inline bool char_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline char char_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline bool char_is_letter(char c)
{
    return char_lower(c) >= 'a' && char_lower(c) <= 'z';
}

/* The first `mark` in the span, or NULL. */
const char *span_find(Span span, char mark);

Span span_trim(Span span);

/* Trimmed, and without one pair of single or double quotes round it. */
Span span_unquote(Span span);

/* These two ignore the case of ASCII letters. span_take drops the prefix from the span if it is there. */
bool span_is(Span span, const char *word);
bool span_take(Span *span, const char *prefix);

/* Splits at the first `mark` and trims both sides. False, with nothing written, if there is none. */
bool span_cut(Span span, char mark, Span *before, Span *after);

/* The span in quotes and cut short, or the word "nothing", for messages: printf("%s", span_show(span).text). */
typedef struct {
    char text[72];
} SpanShown;
SpanShown span_show(Span span);

/* Moves past one character of UTF-8, or else past one byte, which is taken for Latin-1. */
uint32_t utf8_take(const unsigned char **text);

#endif
