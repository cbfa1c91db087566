#include "common/result/compare.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LISTED = 12 };

typedef struct {
    const Result *results[2];
    const char *names[2];
    double tolerance;
    size_t differences;
    char list[1700];
} Comparison;

PRINTF_LIKE(2) static void differ(Comparison *comparison, const char *format, ...)
{
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);

    const size_t used = strlen(comparison->list);
    if (++comparison->differences <= MOST_LISTED)
        snprintf(comparison->list + used, sizeof comparison->list - used, "\n  %s", line);
}

static void compare_origins(Comparison *comparison, const Result *a, const Result *b)
{
    if (strcmp(a->program, b->program) != 0)
        differ(comparison, "the programs differ: %s and %s", a->program, b->program);
    if (a->physics_revision != b->physics_revision)
        differ(comparison, "the physics revisions differ: %u (version %s) and %u (version %s)", a->physics_revision,
               a->version, b->physics_revision, b->version);
    if (a->has_seed && b->has_seed && a->seed != b->seed)
        differ(comparison, "the seeds differ: %lu and %lu", (unsigned long)a->seed, (unsigned long)b->seed);
    if (a->inputs.value != b->inputs.value)
        differ(comparison, "the inputs differ: digests %s and %s", digest_format(a->inputs).text,
               digest_format(b->inputs).text);
}

/* Only runs of the same inputs are expected to pass through the same states. */
static void compare_milestones(Comparison *comparison, const Result *a, const Result *b)
{
    for (size_t i = 0; i < a->milestone_count && i < b->milestone_count; i++) {
        const Milestone *first = &a->milestones[i], *second = &b->milestones[i];
        if (first->state.value == second->state.value && strcmp(first->label, second->label) == 0)
            continue;
        if (i == 0)
            differ(comparison, "the runs differ already at %s", first->label);
        else
            differ(comparison, "the runs agree at %s and have parted by %s", first[-1].label, first->label);
        return;
    }
    if (a->milestone_count != b->milestone_count)
        differ(comparison, "the runs have %zu and %zu milestones", a->milestone_count, b->milestone_count);
}

static double as_printed(double value)
{
    char text[DBL_MAX_10_EXP + 32];
    snprintf(text, sizeof text, "%.15f", value);
    return strtod(text, NULL);
}

static bool values_agree(const Comparison *comparison, double a, double b)
{
    if (a == b || (isnan(a) && isnan(b)) || fabs(a - b) <= comparison->tolerance)
        return true;
    return (comparison->results[0]->scores_only || comparison->results[1]->scores_only) &&
           as_printed(a) == as_printed(b);
}

static void compare_tags(Comparison *comparison, const Tag *a, const Tag *b)
{
    if (a->count != b->count) {
        differ(comparison, "%s has %zu and %zu values", a->name, a->count, b->count);
        return;
    }
    for (size_t i = 0; i < a->count; i++) {
        char place[32] = "";
        if (a->count > 1)
            snprintf(place, sizeof place, "[%zu]", i + 1);
        if (!values_agree(comparison, a->values[i], b->values[i]))
            differ(comparison, "%s%s: %.17g and %.17g differ by %.3g", a->name, place, a->values[i], b->values[i],
                   fabs(a->values[i] - b->values[i]));
    }
}

/* The search starts at `hint`, since both sides usually list their tags in one order. */
static const Tag *find_tag(const Result *result, const char *name, size_t *hint)
{
    for (size_t i = 0; i < result->tag_count; i++) {
        const size_t place = (*hint + i) % result->tag_count;
        if (strcmp(result->tags[place].name, name) == 0) {
            *hint = place;
            return &result->tags[place];
        }
    }
    return NULL;
}

/* The tags that a server reads: search_likelihood and its numbered forms. */
static bool is_total(const char *name)
{
    static const char stem[] = "search_likelihood";
    if (strncmp(name, stem, strlen(stem)) != 0)
        return false;
    name += strlen(stem);
    return name[strspn(name, "0123456789")] == '\0';
}

/* Release 0.1.0's fits lack these, and its result files must still match. */
static bool is_later_addition(const char *name)
{
    return strcmp(name, "fit_covariance") == 0 || strcmp(name, "fit_log_likelihood") == 0 ||
           strcmp(name, "fit_bic") == 0;
}

/* Returns how many tags of one side the other has too. A log may have been cut down to its totals. */
static size_t match_tags(Comparison *comparison, size_t side)
{
    const Result *own = comparison->results[side], *other = comparison->results[1 - side];
    size_t hint = 0, matched = 0;

    for (size_t i = 0; i < own->tag_count; i++) {
        const Tag *tag = &own->tags[i];
        if (tag->style == TAG_COUNT)
            continue;
        if (tag->count == 0 && is_total(tag->name))
            differ(comparison, "%s is empty in %s", tag->name, comparison->names[side]);
        const Tag *partner = find_tag(other, tag->name, &hint);
        matched += partner != NULL;
        if (partner && side == 0)
            compare_tags(comparison, tag, partner);
        else if (!partner && !is_later_addition(tag->name) && (!other->scores_only || is_total(tag->name)))
            differ(comparison, "%s is missing from %s", tag->name, comparison->names[1 - side]);
    }
    return matched;
}

bool result_compare(const Result *a, const char *a_name, const Result *b, const char *b_name, double tolerance,
                    Status *status)
{
    Comparison comparison = {.results = {a, b}, .names = {a_name, b_name}, .tolerance = tolerance};
    const bool has_origins = !a->scores_only && !b->scores_only, whole = has_origins && tolerance < 0;

    if (whole) {
        compare_origins(&comparison, a, b);
        if (comparison.differences == 0)
            compare_milestones(&comparison, a, b);
        if (a->state.value != b->state.value)
            differ(&comparison, "the final states differ: digests %s and %s", digest_format(a->state).text,
                   digest_format(b->state).text);
    }
    if (match_tags(&comparison, 0) + match_tags(&comparison, 1) == 0 && !whole)
        differ(&comparison, "they have no score in common");
    if (!whole && has_origins && comparison.differences > 0)
        compare_origins(&comparison, a, b); /* they may explain it */
    for (size_t i = 0; i < 2 && comparison.differences > 0; i++)
        if (comparison.results[i]->resumed_from_revision > 0)
            differ(&comparison, "%s was resumed from a checkpoint of physics revision %u", comparison.names[i],
                   comparison.results[i]->resumed_from_revision);

    if (comparison.differences > MOST_LISTED)
        return fail(status, "%s and %s do not match:%s\n  and %zu more differences", a_name, b_name, comparison.list,
                    comparison.differences - MOST_LISTED);
    return comparison.differences == 0 || fail(status, "%s and %s do not match:%s", a_name, b_name, comparison.list);
}
