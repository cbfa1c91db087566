/* A text's lines in order, with their numbers for messages. */
#ifndef COMMON_TEXT_LINES_H
#define COMMON_TEXT_LINES_H

#include "common/text/span.h"
#include "common/text/text.h"

/* A plain value: a copy remembers the place. */
typedef struct {
    const Text *text;
    size_t number; /* from 1; 0 before the first line */
    Span whole;    /* the line as it stands */
    Span line;     /* trimmed, and without the trailing commas and semicolons that spreadsheets pad lines with */
} Lines;

Lines lines_of(const Text *text);

/* Moves to the next line that is not blank. False at the end, where `number` stays that of the last line. */
bool lines_next_any(Lines *lines);

/* The same, skipping comments too. */
bool lines_next(Lines *lines);

/* Whether the line starts with #, % or //; if so, `*comment` is what follows. */
bool lines_comment(const Lines *lines, Span *comment);

/* Whether the line reads "KEY = VALUE" or "KEY: VALUE", even after a spreadsheet has quoted it or made cells of it. */
bool lines_setting(const Lines *lines, Span *key, Span *value);

void lines_report(const Lines *lines, Status *status, const char *format, ...) PRINTF_LIKE(3);

/* As fail, with "FILE:LINE: " in front. By custom the message reads "found X, expected Y". */
#define lines_fail(lines, status, ...) (lines_report(lines, status, __VA_ARGS__), status_false())

/* Reads a list of finite numbers, a part of the current line, that commas, blanks or semicolons separate. `*count`
 * is how many there are; only the first `capacity` are stored. `what` names the list in messages. */
bool lines_numbers(const Lines *lines, Span list, const char *what, double *values, size_t capacity, size_t *count,
                   Status *status);

#endif
