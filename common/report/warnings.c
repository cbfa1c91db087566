#include "common/report/warnings.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/cpu/threads.h"
#include "common/report/document.h"

enum { MOST_WARNINGS = 200 };

struct Warnings {
    LogSink sink;
    Monitor *monitor;
    json_t *texts;
};

static void keep(void *context, LogLevel level, const char *text)
{
    Warnings *warnings = context;
    log_print(level, text);
    if (level != LOG_WARNING)
        return;
    monitor_enter(warnings->monitor);
    const size_t count = json_array_size(warnings->texts);
    if (count <= MOST_WARNINGS)
        json_array_append_new(warnings->texts,
                              document_text(count < MOST_WARNINGS ? text : "there are more on stderr"));
    monitor_leave(warnings->monitor);
}

Warnings *warnings_begin(Status *status)
{
    Warnings *warnings = array_new(1, sizeof *warnings, "warnings", status);
    if (!warnings)
        return NULL;
    *warnings = (Warnings){{keep, warnings}, monitor_new(), json_array()};
    log_redirect(&warnings->sink);
    if (warnings->monitor && warnings->texts)
        return warnings;
    warnings_end(warnings);
    status_set(status, ERROR_HOST, "not enough memory for the report");
    return NULL;
}

void warnings_end(Warnings *warnings)
{
    if (!warnings)
        return;
    log_redirect(NULL);
    monitor_free(warnings->monitor);
    json_decref(warnings->texts);
    free(warnings);
}

void warnings_report(Warnings *warnings, Report *report)
{
    monitor_enter(warnings->monitor);
    json_t *block = json_pack("{ss so}", "kind", "warnings", "texts", json_copy(warnings->texts));
    monitor_leave(warnings->monitor);
    if (json_array_insert_new(report->lead, size_min(json_array_size(report->lead), 1), block) != 0)
        document_append(report, NULL, NULL);
}
