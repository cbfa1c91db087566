#include "common/base/log.h"

#include <stdarg.h>
#include <stdio.h>

enum { LONGEST_LINE = 4096, LONGEST_ESCAPE = 4 };

static _Thread_local const LogSink *own_sink;

static void drop(void *context, LogLevel level, const char *text)
{
    (void)context, (void)level, (void)text;
}

const LogSink log_nowhere = {drop, NULL};

const LogSink *log_redirect(const LogSink *sink)
{
    const LogSink *before = own_sink;
    own_sink = sink;
    return before;
}

const LogSink *log_sink(void)
{
    return own_sink;
}

void log_print(LogLevel level, const char *text)
{
    static const char *const prefixes[] = {[LOG_NOTE] = "", [LOG_WARNING] = "warning: ", [LOG_ERROR] = "error: "};
    char safe[LONGEST_ESCAPE * LONGEST_LINE], *end = safe;
    for (const unsigned char *c = (const unsigned char *)text; *c && end + LONGEST_ESCAPE < safe + sizeof safe; c++) {
        const bool printable = (*c >= ' ' && *c <= '~') || *c == '\n' || *c == '\t';
        if (*c == '<' && c[1] != ' ' && c[1] != '=')
            *end++ = '[';
        else if (printable)
            *end++ = (char)*c;
        else
            end += sprintf(end, "\\x%02x", *c);
    }
    *end = '\0';
    fprintf(stderr, "%s%s\n", prefixes[level], safe);
}

static void log_line(LogLevel level, const char *format, va_list arguments)
{
    char text[LONGEST_LINE];
    vsnprintf(text, sizeof text, format, arguments);
    if (own_sink)
        own_sink->write(own_sink->context, level, text);
    else
        log_print(level, text);
}

#define DEFINE_LOG(name, level)                                                                                        \
    void name(const char *format, ...)                                                                                 \
    {                                                                                                                  \
        va_list arguments;                                                                                             \
        va_start(arguments, format);                                                                                   \
        log_line(level, format, arguments);                                                                            \
        va_end(arguments);                                                                                             \
    }

DEFINE_LOG(log_note, LOG_NOTE)
DEFINE_LOG(log_warning, LOG_WARNING)
DEFINE_LOG(log_error, LOG_ERROR)
