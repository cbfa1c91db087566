#include "common/result/result.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/maths/maths.h"

bool result_add_tag(Result *result, const char *name, TagStyle style, const double *values, size_t count,
                    Status *status)
{
    Tag tag = {.style = style, .count = count};
    if (strlen(name) >= sizeof tag.name)
        return fail(status, "the name %s is too long for a score", name);

    Tag *tags = array_grow(result->tags, &result->tag_capacity, result->tag_count + 1, sizeof *tags, "tags", status);
    if (!tags)
        return false;
    result->tags = tags;
    tag.values = array_new(count, sizeof *tag.values, "scores", status);
    if (!tag.values)
        return false;
    strcpy(tag.name, name);
    for (size_t i = 0; i < count; i++)
        tag.values[i] = maths_canonical(values[i]);
    tags[result->tag_count++] = tag;
    return true;
}

bool result_add_milestone(Result *result, const char *label, Digest state, Status *status)
{
    Milestone *milestones = array_grow(result->milestones, &result->milestone_capacity, result->milestone_count + 1,
                                       sizeof *milestones, "milestones", status);
    if (!milestones)
        return false;
    result->milestones = milestones;

    Milestone *milestone = &milestones[result->milestone_count++];
    snprintf(milestone->label, sizeof milestone->label, "%s", label);
    milestone->state = state;
    return true;
}

static void print_value(FILE *file, TagStyle style, double value)
{
    if (style == TAG_TIGHT)
        fprintf(file, "%.15f", value);
    else if (style == TAG_EXACT)
        fprintf(file, " %.17g", value);
    else
        fprintf(file, " %.*f%s", style == TAG_COUNT ? 0 : 15, value, style == TAG_LIST ? " " : "");
}

void result_print_tags(const Result *result, FILE *file)
{
    for (size_t i = 0; i < result->tag_count; i++) {
        const Tag *tag = &result->tags[i];
        fprintf(file, "<%s>%s", tag->name, tag->style == TAG_LIST ? " " : "");
        for (size_t k = 0; k < tag->count; k++)
            print_value(file, tag->style, tag->values[k]);
        fprintf(file, "%s</%s>\n", tag->style == TAG_TIGHT || tag->style == TAG_LIST ? "" : " ", tag->name);
    }
    fflush(file);
}

void result_free(Result *result)
{
    for (size_t i = 0; i < result->tag_count; i++)
        free(result->tags[i].values);
    free(result->tags);
    free(result->milestones);
    *result = (Result){0};
}
