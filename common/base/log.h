/* Lines for people, on stderr. Servers read results from the same stream, so these lines are plain ASCII
 * and never hold a '<' that could open a tag, whatever file names or workunit text they quote. */
#ifndef COMMON_BASE_LOG_H
#define COMMON_BASE_LOG_H

#include "common/base/status.h"

void log_note(const char *format, ...) PRINTF_LIKE(1);
void log_warning(const char *format, ...) PRINTF_LIKE(1);
void log_error(const char *format, ...) PRINTF_LIKE(1);

#endif
