#include "common/base/log.h"

#include <stdarg.h>
#include <stdio.h>

enum { LONGEST_LINE = 4096, LONGEST_ESCAPE = 4 };

static void log_line(const char *prefix, const char *format, va_list arguments)
{
    char text[LONGEST_LINE], safe[LONGEST_ESCAPE * LONGEST_LINE], *end = safe;
    vsnprintf(text, sizeof text, format, arguments);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        const bool printable = (*c >= ' ' && *c <= '~') || *c == '\n' || *c == '\t';
        if (*c == '<' && c[1] != ' ' && c[1] != '=')
            *end++ = '[';
        else if (printable)
            *end++ = (char)*c;
        else
            end += sprintf(end, "\\x%02x", *c);
    }
    *end = '\0';
    fprintf(stderr, "%s%s\n", prefix, safe);
}

#define DEFINE_LOG(name, prefix)                                                                                       \
    void name(const char *format, ...)                                                                                 \
    {                                                                                                                  \
        va_list arguments;                                                                                             \
        va_start(arguments, format);                                                                                   \
        log_line(prefix, format, arguments);                                                                           \
        va_end(arguments);                                                                                             \
    }

DEFINE_LOG(log_note, "")
DEFINE_LOG(log_warning, "warning: ")
DEFINE_LOG(log_error, "error: ")
