/* A report's inside: the JSON that page.js turns into a page. */
#ifndef COMMON_REPORT_DOCUMENT_H
#define COMMON_REPORT_DOCUMENT_H

#include <jansson.h>

#include "common/report/report.h"

struct Report {
    json_t *title;
    json_t *lead, *body; /* of objects, each with a "kind" */
    json_t *blocks;      /* whichever of those is being added to */
    bool failed;
    Status failure;
};

/* Takes over `item`. If either argument is NULL, which is how Jansson passes a lack of memory on, the report fails. */
void document_append(Report *report, json_t *array, json_t *item);

/* That member of the last block, or NULL unless the block is of that kind. */
json_t *document_last(const Report *report, const char *kind, const char *member);

/* NULL becomes an empty string. Where the text is not UTF-8, its bytes beyond ASCII become question marks. */
json_t *document_text(const char *text);

#endif
