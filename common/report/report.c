#include "common/report/report.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/base/output.h"
#include "common/report/document.h"

/* The files in page/. */
extern const char report_page_html[], report_page_css[], report_plot_js[], report_figures_js[], report_numbers_js[],
    report_page_js[];

enum { LONGEST_TEXT = 8192, DIGITS = 12 };

json_t *document_text(const char *text)
{
    json_t *string = json_string(text ? text : "");
    if (string || !text)
        return string;
    char plain[LONGEST_TEXT];
    snprintf(plain, sizeof plain, "%s", text);
    for (char *at = plain; *at; at++)
        if ((unsigned char)*at > 0x7f)
            *at = '?';
    return json_string(plain);
}

void report_abandon(Report *report, const Status *status)
{
    if (!report->failed)
        report->failure = *status;
    report->failed = true;
}

void *report_array(Report *report, size_t count, size_t item_size)
{
    Status status = {0};
    void *items = array_new(count, item_size, "numbers in a report", &status);
    if (!items)
        report_abandon(report, &status);
    return items;
}

void document_append(Report *report, json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) != 0)
        report_abandon(report, &(Status){.kind = ERROR_HOST, .message = "not enough memory for the report"});
}

json_t *document_last(const Report *report, const char *kind, const char *member)
{
    const json_t *block = json_array_get(report->blocks, json_array_size(report->blocks) - 1);
    const char *found = json_string_value(json_object_get(block, "kind"));
    return found && strcmp(found, kind) == 0 ? json_object_get(block, member) : NULL;
}

Report *report_new(const char *title, Status *status)
{
    Report *report = array_new(1, sizeof *report, "report", status);
    if (!report)
        return NULL;
    report->title = document_text(title);
    report->lead = json_array();
    report->blocks = report->body = json_array();
    if (report->title && report->lead && report->body)
        return report;
    fail_with(status, ERROR_HOST, "not enough memory for the report");
    report_free(report);
    return NULL;
}

void report_free(Report *report)
{
    if (!report)
        return;
    json_decref(report->title);
    json_decref(report->lead);
    json_decref(report->body);
    free(report);
}

static json_t *formatted(const char *format, va_list arguments)
{
    char text[LONGEST_TEXT];
    vsnprintf(text, sizeof text, format, arguments);
    return document_text(text);
}

void report_section(Report *report, const char *heading)
{
    document_append(report, report->blocks, json_pack("{ss so}", "kind", "section", "text", document_text(heading)));
}

void report_begin_lead(Report *report)
{
    report->blocks = report->lead;
    if (!report_has_lead(report))
        report_section(report, "Verdict");
}

void report_end_lead(Report *report)
{
    report->blocks = report->body;
}

bool report_has_lead(const Report *report)
{
    return json_array_size(report->lead) > 0;
}

void report_note(Report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *text = formatted(format, arguments);
    va_end(arguments);
    document_append(report, report->blocks, json_pack("{ss so}", "kind", "note", "text", text));
}

void report_fact(Report *report, const char *label, const char *format, ...)
{
    if (!document_last(report, "facts", "rows"))
        document_append(report, report->blocks, json_pack("{ss s[]}", "kind", "facts", "rows"));
    va_list arguments;
    va_start(arguments, format);
    json_t *text = formatted(format, arguments);
    va_end(arguments);
    document_append(report, document_last(report, "facts", "rows"), json_pack("[oo]", document_text(label), text));
}

void report_table(Report *report, const char *const *headings)
{
    document_append(report, report->blocks, json_pack("{ss s[] s[]}", "kind", "table", "headings", "cells"));
    for (; *headings; headings++)
        document_append(report, document_last(report, "table", "headings"), document_text(*headings));
}

void report_cell(Report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    document_append(report, document_last(report, "table", "cells"), formatted(format, arguments));
    va_end(arguments);
}

/* JSON has a '<' only inside strings, where an escape means the same. Without one, nothing can end the element. */
static int write_escaped(const char *bytes, size_t size, void *file)
{
    for (size_t i = 0; i < size; i++)
        if (bytes[i] == '<')
            fputs("\\u003c", file);
        else
            putc(bytes[i], file);
    return 0;
}

static bool write_data(const Report *report, FILE *file)
{
    json_t *blocks = json_copy(report->lead);
    const bool is_whole = json_array_extend(blocks, report->body) == 0;
    json_t *data = json_pack("{sO so}", "title", report->title, "blocks", blocks);
    const size_t flags = JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(DIGITS);
    const bool ok = is_whole && data && json_dump_callback(data, write_escaped, file, flags) == 0;
    json_decref(data);
    return ok;
}

/* Copies the page up to `marker`, and moves past that. */
static void copy_until(const char **rest, const char *marker, FILE *file)
{
    const char *found = strstr(*rest, marker);
    fwrite(*rest, 1, (size_t)(found - *rest), file);
    *rest = found + strlen(marker);
}

bool report_write(const Report *report, const char *path, Status *status)
{
    if (report->failed)
        return fail(status, "cannot write %s: %s", path, report->failure.message);
    Output output;
    if (!output_open(&output, path, status))
        return false;
    const char *rest = report_page_html;
    copy_until(&rest, "{{style}}", output.file);
    fputs(report_page_css, output.file);
    copy_until(&rest, "{{data}}", output.file);
    if (!write_data(report, output.file)) {
        output_discard(&output);
        return fail_with(status, ERROR_HOST, "cannot write %s: not enough memory", path);
    }
    copy_until(&rest, "{{script}}", output.file);
    fprintf(output.file, "%s%s%s%s%s", report_plot_js, report_figures_js, report_numbers_js, report_page_js, rest);
    return output_close(&output, status);
}
