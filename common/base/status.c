#include "common/base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void status_set(Status *status, ErrorKind kind, const char *format, ...)
{
    Status result = {.kind = kind}; /* apart from `status`, whose message may be among the arguments */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.message, sizeof result.message, format, arguments);
    va_end(arguments);
    *status = result;
}

void status_prefix(Status *status, const char *format, ...)
{
    char context[sizeof status->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    const int subject = status->subject;
    status_set(status, status->kind, "%s: %s", context, status->message);
    status->subject = subject;
}
