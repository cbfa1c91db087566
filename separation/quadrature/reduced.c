#include "separation/quadrature/reduced.h"

#include <stdlib.h>

#include "common/base/array.h"

/* All are logarithms to base 2. */
#define LOG_BOXES 8.0      /* the number of boxes at the threshold that the tolerance has room for */
#define LOG_OTHER_AXES 3.5 /* the other two rules' weights may sum to 3.2 times the raw ones' each, in size */
#define LOG_ROUNDING (-53.0)
#define LOG_ROUNDING_ROOM 5.0   /* few boxes come near the limit on rounding, so it can be above the threshold */
#define LOG_VANISHING (-1015.0) /* errors below 3e-306 do not matter to any total above 1e-290 */

enum { RAW_DISTANCES = 256, BOXES_PER_CALL = 20000, TREE_BYTES = 6 << 20 };

static Enclosure enclose_box(const Term *term, const Frame *frame, const PanelBox *box)
{
    const AxisInterval *const extents[AXES] = {&box->panels[0]->extent, &box->panels[1]->extent,
                                               &box->panels[2]->extent};
    return enclose(term, frame, extents);
}

static double box_log_weight(const PanelBox *box)
{
    return box->panels[0]->log_weight + box->panels[1]->log_weight + box->panels[2]->log_weight;
}

static PanelBox whole_area(const PanelTree *trees)
{
    return (PanelBox){{trees[0].root, trees[1].root, trees[2].root}, 1.0};
}

static double threshold_for(double log_total)
{
    return log_total + rough_log2(REDUCED_TOLERANCE) - LOG_BOXES;
}

/* Too high a guess costs another pass and too low a one costs samples; neither costs accuracy. */
double reduced_first_threshold(const PanelTree *trees, const Frame *frame, const Term *term)
{
    const PanelBox box = whole_area(trees);
    const Enclosure whole = enclose_box(term, frame, &box);
    double log_mean = enclosure_log_peak(&whole);
    if (term->kind == TERM_STREAM) {
        log_mean -= 2.0 * rough_log2(real_max(4.0, whole.norm * whole.lever[AXIS_MU]));
    } else if (term->kind == TERM_DISK) {
        log_mean -= 21.0;
    } else {
        AxisInterval centre[AXES] = {box.panels[0]->extent, box.panels[1]->extent, box.panels[2]->extent};
        centre[0].half = centre[1].half = centre[2].half = 0.0;
        const Enclosure point = enclose(term, frame, (const AxisInterval *const[]){&centre[0], &centre[1], &centre[2]});
        log_mean = enclosure_log_peak(&point);
    }
    const double threshold = threshold_for(box_log_weight(&box) + (isnan(log_mean) ? 0.0 : log_mean));
    return real_min(1000.0, real_max(LOG_VANISHING - LOG_BOXES, threshold));
}

static bool push(ReducedPass *pass, PanelBox box, Status *status)
{
    PanelBox *stack = array_grow(pass->stack, &pass->capacity, pass->depth + 1, sizeof *stack, "boxes", status);
    if (!stack)
        return false;
    pass->stack = stack;
    stack[pass->depth++] = box;
    return true;
}

bool pass_start(ReducedPass *pass, PanelTree *trees, const Frame *frame, const Term *term, double log_threshold,
                uint64_t skip, Status *status)
{
    *pass = (ReducedPass){.trees = trees,
                          .frame = frame,
                          .term = term,
                          .log_threshold = log_threshold,
                          .to_skip = skip,
                          .stack = pass->stack,
                          .capacity = pass->capacity};
    return push(pass, whole_area(trees), status);
}

void pass_free(ReducedPass *pass)
{
    free(pass->stack);
    *pass = (ReducedPass){0};
}

/* At least 2^log_error, in units of the threshold. */
static double in_thresholds(const ReducedPass *pass, double log_error)
{
    return ldexp(1.0, (int)ceil(real_max(-1000.0, log_error - pass->log_threshold)));
}

typedef struct {
    size_t order[AXES];
    bool settled[AXES];
    double error, noise;
} Choice;

static Choice choose_rules(const ReducedPass *pass, const PanelBox *box, const Enclosure *enclosure, double log_mass)
{
    /* Raw nodes are rounded just as direct quadrature's are. Other nodes are not, and their weights have both signs. */
    const double log_noise = log_mass + LOG_ROUNDING + rough_log2(enclosure_condition(enclosure));
    const bool may_reduce = log_noise <= pass->log_threshold + LOG_ROUNDING_ROOM;
    const double log_scale = box_log_weight(box) + LOG_OTHER_AXES;
    Choice choice = {0};
    for (int axis = 0; axis < AXES; axis++) {
        const size_t count = box->panels[axis]->count;
        double log_error = 0.0;
        size_t order = 0;
        if (may_reduce && count > ORDER_STEP)
            order =
                enclosure_order(enclosure, axis, pass->log_threshold - log_scale, ORDER_STEP, MAX_ORDER, &log_error);
        if (order > 0 && order < count) {
            choice.order[axis] = order;
            choice.error += in_thresholds(pass, log_scale + log_error);
        }
        choice.settled[axis] = order > 0 || count <= (axis == AXIS_DISTANCE ? RAW_DISTANCES : TILE_SIDE);
    }
    if (choice.error > 0.0) {
        choice.error += in_thresholds(pass, log_mass + LOG_ROUNDING);
        choice.noise = in_thresholds(pass, log_noise);
    }
    return choice;
}

/* AXES if there is no need. A settled axis is split only if it is so long that it spoils the others' bounds. */
static int axis_to_split(const PanelBox *box, const Enclosure *enclosure, const Choice *choice)
{
    if (choice->settled[0] && choice->settled[1] && choice->settled[2])
        return AXES;
    int best = AXES;
    double longest = 0.0;
    for (int axis = 0; axis < AXES; axis++) {
        const Panel *panel = box->panels[axis];
        const bool is_wide = axis != AXIS_DISTANCE && panel->extent.half > 0.05;
        if (choice->settled[axis] && panel->count <= (is_wide ? 1 : TILE_SIDE))
            continue;
        const double length = enclosure_length(enclosure, axis) * (choice->settled[axis] ? 0.25 : 1.0);
        if (best == AXES || length > longest) {
            best = axis;
            longest = length;
        }
    }
    return best;
}

static bool split(ReducedPass *pass, PanelBox box, int axis, Status *status)
{
    Panel *panel = box.panels[axis];
    if (!panel_split(&pass->trees[axis], panel, status))
        return false;
    box.share *= 0.5;
    for (int side = 1; side >= 0; side--) {
        box.panels[axis] = panel->halves[side];
        if (!push(pass, box, status))
            return false;
    }
    return true;
}

static bool visit(ReducedPass *pass, PanelBox box, Batch *batch, Status *status)
{
    const Enclosure enclosure = enclose_box(pass->term, pass->frame, &box);
    const double log_weight = box_log_weight(&box);
    const double log_mass = log_weight == -INFINITY ? log_weight : log_weight + enclosure_log_peak(&enclosure);
    if (log_mass <= pass->log_threshold) {
        pass->error += in_thresholds(pass, log_mass);
        pass->progress += box.share;
        return true;
    }
    const Choice choice = choose_rules(pass, &box, &enclosure, log_mass);
    const int axis_split = axis_to_split(&box, &enclosure, &choice);
    if (axis_split != AXES)
        return split(pass, box, axis_split, status);

    pass->error += choice.error;
    pass->variance += choice.noise * choice.noise;
    pass->progress += box.share;
    if (pass->to_skip > 0) {
        pass->to_skip--;
        return true;
    }
    Placement rules[AXES];
    for (int axis = 0; axis < AXES; axis++)
        if (!panel_place(&pass->trees[axis], box.panels[axis], choice.order[axis], batch, &rules[axis], status))
            return false;
    batch_add(batch, rules);
    return true;
}

static void limit_memory(ReducedPass *pass)
{
    for (int axis = 0; axis < AXES; axis++)
        if (pass->trees[axis].bytes > pass->trees[axis].bytes_when_trimmed + TREE_BYTES) {
            for (size_t i = 0; i < pass->depth; i++)
                pass->stack[i].panels[axis]->pinned = true;
            panels_trim(&pass->trees[axis]);
        }
}

bool pass_fill(ReducedPass *pass, Batch *batch, Status *status)
{
    for (int boxes = 0; boxes < BOXES_PER_CALL && !pass_is_over(pass) && !batch_is_full(batch); boxes++) {
        limit_memory(pass);
        pass->depth--;
        if (!visit(pass, pass->stack[pass->depth], batch, status))
            return false;
    }
    return true;
}

bool pass_suffices(const ReducedPass *pass, double total, double *log_threshold)
{
    const double log_error = pass->log_threshold + rough_log2(pass->error + sqrt(pass->variance)),
                 log_total = rough_log2(fabs(total));
    const double log_tolerance = rough_log2(REDUCED_TOLERANCE);
    if (!isfinite(total) || log_error <= log_total + log_tolerance || log_error <= LOG_VANISHING)
        return true;

    /* A total that stands clear of its error says how far to go. Otherwise the truth may be anywhere below the error.
     */
    const double log_guess = log_total > log_error + 1.0 ? log_total : log_error - 8.0;
    *log_threshold =
        real_min(threshold_for(log_guess), pass->log_threshold - (log_error - log_guess - log_tolerance) - 3.0);
    return false;
}
