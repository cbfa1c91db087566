#include "nbody/engine/faults.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/maths/maths.h"
#include "nbody/failure.h"

typedef struct {
    char text[96];
} Phrase;

static Phrase name_of(size_t place, int32_t id)
{
    Phrase name;
    snprintf(name.text, sizeof name.text, "body %zu (id %" PRId32 ")", place + 1, id);
    return name;
}

static Phrase show(Vec3 v)
{
    Phrase shown;
    snprintf(shown.text, sizeof shown.text, "(%g, %g, %g)", maths_canonical(v.x), maths_canonical(v.y),
             maths_canonical(v.z));
    return shown;
}

static Phrase others(size_t count)
{
    Phrase phrase = {""};
    if (count > 1)
        snprintf(phrase.text, sizeof phrase.text, "; it is the first of %zu such", count);
    return phrase;
}

static bool fail_runaway(Phrase name, const char *quantity, Vec3 value, size_t count, Status *status)
{
    const bool finite = isfinite(value.x) && isfinite(value.y) && isfinite(value.z);
    return fail_point(status, ABOUT_TREE, "%s has the %s %s, which is %s%s", name.text, quantity, show(value).text,
                      finite ? "absurdly large" : "not finite", others(count).text);
}

bool faults_check_bodies(const Bodies *bodies, Status *status)
{
    size_t first = 0, count = 0;
    for (size_t i = 0; i < bodies->count; i++) {
        const Body *body = &bodies->items[i];
        if (!(isfinite(body->mass) && is_within_reach(body->position) && is_within_reach(body->velocity)) &&
            count++ == 0)
            first = i;
    }
    if (count == 0)
        return true;
    const Body *body = &bodies->items[first];
    const Phrase name = name_of(first, body->id);
    if (!isfinite(body->mass))
        return fail_point(status, ABOUT_TREE, "the mass of %s is not a finite number", name.text);
    return is_within_reach(body->position) ? fail_runaway(name, "velocity", body->velocity, count, status)
                                           : fail_runaway(name, "position", body->position, count, status);
}

static bool explain_runaway(const Tree *tree, const int32_t *ids, Status *status)
{
    uint32_t first = UINT32_MAX, count = 0;
    Vec3 at = {0};
    for (uint32_t i = 0; i < tree->rule.count; i++) {
        if (is_within_reach(tree->unsorted_points[i].at))
            continue;
        count++;
        if (tree->unsorted_motions[i].origin < first) {
            first = tree->unsorted_motions[i].origin;
            at = tree->unsorted_points[i].at;
        }
    }
    return fail_runaway(name_of(first, ids[first]), "position", at, count, status);
}

/* The sort has put such bodies side by side. The pair in the smallest cell is the one that the build gave up on. */
static bool explain_coincidence(const Tree *tree, const int32_t *ids, Status *status)
{
    const Morton morton = {tree->unsorted_points, tree->unsorted_motions, tree->side};
    uint32_t closest = 0;
    int deepest = -1;
    for (uint32_t i = 0; i + 1 < tree->rule.massive; i++) {
        const int level = shared_level(morton, tree->keys[i], tree->keys[i + 1]);
        if (level > deepest) {
            deepest = level;
            closest = i;
        }
    }
    const uint32_t a = tree->motions[closest].origin, b = tree->motions[closest + 1].origin;
    const uint32_t first = a < b ? a : b, second = a < b ? b : a;
    return fail_point(status, ABOUT_TREE, "cannot build the tree: %s and %s are at the same place, %s",
                      name_of(first, ids[first]).text, name_of(second, ids[second]).text,
                      show(tree->points[closest].at).text);
}

static bool explain_width(const Tree *tree, const int32_t *ids, Status *status)
{
    uint32_t farthest = 0;
    for (uint32_t i = 1; i < tree->rule.count; i++)
        if (vec3_length(tree->points[i].at) > vec3_length(tree->points[farthest].at))
            farthest = i;
    const uint32_t place = tree->motions[farthest].origin;
    tree_check_fault(FAULT_TOO_WIDE, status);
    return fail_point(status, ABOUT_TREE, "%s; the farthest is %s, at %s", status->message,
                      name_of(place, ids[place]).text, show(tree->points[farthest].at).text);
}

bool faults_explain(const Tree *tree, const int32_t *ids, uint32_t fault, Status *status)
{
    if (fault == FAULT_RUNAWAY)
        return explain_runaway(tree, ids, status);
    return (fault == FAULT_COINCIDENT ? explain_coincidence : explain_width)(tree, ids, status);
}
