/* Lines for people, on stderr. Servers read results from the same stream, so these lines are plain ASCII
 * and never hold a '<' that could open a tag, whatever file names or workunit text they quote. */
#ifndef COMMON_BASE_LOG_H
#define COMMON_BASE_LOG_H

#include "common/base/status.h"

typedef enum { LOG_NOTE, LOG_WARNING, LOG_ERROR } LogLevel;

/* Takes lines in place of stderr. Any thread may call it. */
typedef struct {
    void (*write)(void *context, LogLevel level, const char *text);
    void *context;
} LogSink;

/* For the calling thread, and those that it then starts, which the sink must outlive. NULL is stderr. It returns the
 * sink that was in use. */
const LogSink *log_redirect(const LogSink *sink);
const LogSink *log_sink(void);

extern const LogSink log_nowhere;

/* Writes to stderr, whatever the sink. */
void log_print(LogLevel level, const char *text);

void log_note(const char *format, ...) PRINTF_LIKE(1);
void log_warning(const char *format, ...) PRINTF_LIKE(1);
void log_error(const char *format, ...) PRINTF_LIKE(1);

#endif
