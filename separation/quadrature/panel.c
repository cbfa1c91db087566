#include "separation/quadrature/panel.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/maths/maths.h"

enum { LEAST_LARGE = 4096, MOST_LARGE_PANELS = 512, CHUNK = 512 };

void chebyshev_init(Chebyshev *chebyshev)
{
    for (size_t order = ORDER_STEP; order <= MAX_ORDER; order += ORDER_STEP)
        for (size_t i = 0; i < order / 2; i++) {
            double *nodes = chebyshev->nodes[order / ORDER_STEP];
            nodes[order - 1 - i] = maths_cos(PI * ((double)i + 0.5) / (double)order);
            nodes[i] = -nodes[order - 1 - i];
        }
}

/* Interpolating at the nodes and summing the result gives w_i = (m_0 + 2 sum of m_j T_j(x_i)) / order. */
static void chebyshev_rule(const PanelTree *tree, const Panel *panel, size_t order, double *positions, double *weights)
{
    const double *x = tree->chebyshev->nodes[order / ORDER_STEP];
    double now[MAX_ORDER], before[MAX_ORDER];
    for (size_t i = 0; i < order; i++) {
        positions[i] = panel->extent.centre + panel->extent.half * x[i];
        weights[i] = 0.0;
        before[i] = 1.0;
        now[i] = x[i];
    }
    for (size_t j = 1; j < order; j++)
        for (size_t i = 0; i < order; i++) {
            weights[i] += panel->moments[j] * now[i];
            const double next = 2.0 * x[i] * now[i] - before[i];
            before[i] = now[i];
            now[i] = next;
        }
    for (size_t i = 0; i < order; i++)
        weights[i] = (panel->moments[0] + 2.0 * weights[i]) / (double)order;
}

/* It overwrites the positions, and both arrays up to the next multiple of MOMENT_STRANDS. In a panel only a few
 * roundings wide, a position may fall outside or be 0 / 0, and is then taken to be at an end. */
static void add_moments(const PanelTree *tree, Panel *panel, double *positions, double *weights, size_t count)
{
    const AxisInterval *extent = &panel->extent;
    for (size_t i = 0; i < count; i++)
        positions[i] = real_max(-1.0, real_min((positions[i] - extent->centre) / extent->half, 1.0));
    for (; count % MOMENT_STRANDS != 0; count++)
        positions[count] = weights[count] = 0.0;
    LANES_PICK(rule_routines, tree->axis->isa)->add_moments(positions, weights, count, panel->moments);
}

static void weigh_runs(const PanelTree *tree, Panel *panel, const NodeRun *runs, size_t run_count, size_t count)
{
    double positions[CHUNK + AXIS_SLACK], weights[CHUNK + AXIS_SLACK];
    axis_read(tree->axis, runs, run_count, positions, weights);
    for (size_t i = 0; i < count; i++)
        panel->weight += fabs(weights[i]);
    add_moments(tree, panel, positions, weights, count);
}

static void weigh_nodes(const PanelTree *tree, Panel *panel)
{
    NodeRun pieces[MAX_CONVOLVE];
    size_t piece_count = 0, held = 0, left = panel->count;
    for (size_t i = 0; i < panel->run_count; i++)
        for (NodeRun rest = panel->runs[i]; rest.count > 0;) {
            const uint32_t taken = (uint32_t)size_min(rest.count, CHUNK - held);
            pieces[piece_count++] = (NodeRun){rest.row, rest.first, taken};
            rest.first += taken;
            rest.count -= taken;
            held += taken;
            left -= taken;
            if (held == CHUNK || left == 0) {
                weigh_runs(tree, panel, pieces, piece_count, held);
                piece_count = held = 0;
            }
        }
    panel->log_weight = rough_log2(panel->weight);
}

/* For every large panel within this one, once the small ones are weighed. The halves' rules are exact for the very
 * polynomials that the moments are made of. */
static void weigh_halves(const PanelTree *tree, Panel *panel)
{
    if (!panel->halves[0])
        return;
    for (size_t side = 0; side < 2; side++) {
        double positions[MAX_ORDER], weights[MAX_ORDER];
        weigh_halves(tree, panel->halves[side]);
        chebyshev_rule(tree, panel->halves[side], MAX_ORDER, positions, weights);
        add_moments(tree, panel, positions, weights, MAX_ORDER);
        panel->weight += panel->halves[side]->weight;
    }
    panel->log_weight = rough_log2(panel->weight);
}

static size_t panel_bytes(size_t run_count)
{
    return sizeof(Panel) + run_count * sizeof(NodeRun);
}

static size_t rule_count(const PanelTree *tree, const Panel *panel, size_t order)
{
    return order == RAW_ORDER ? axis_packed_count(tree->axis, panel->count) : order;
}

static size_t rule_bytes(const PanelTree *tree, const Panel *panel, size_t order)
{
    return rule_count(tree, panel, order) * node_width(tree->axis->kind) * sizeof(double);
}

static void free_rules(PanelTree *tree, Panel *panel)
{
    for (size_t i = 0; i < ORDER_COUNT; i++)
        if (panel->rules[i].nodes) {
            tree->bytes -= rule_bytes(tree, panel, i * ORDER_STEP);
            free(panel->rules[i].nodes);
            panel->rules[i] = (Rule){0};
        }
}

static void panel_free(PanelTree *tree, Panel **place)
{
    Panel *panel = *place;
    if (!panel)
        return;
    panel_free(tree, &panel->halves[0]);
    panel_free(tree, &panel->halves[1]);
    free_rules(tree, panel);
    tree->bytes -= panel_bytes(panel->run_count);
    free(panel);
    *place = NULL;
}

static bool panel_new(PanelTree *tree, const NodeRun *runs, size_t run_count, Panel **place, Status *status)
{
    Panel *panel = *place = calloc(1, panel_bytes(run_count));
    if (!panel)
        return fail_with(status, ERROR_HOST, "no memory for the quadrature's panels");
    tree->bytes += panel_bytes(run_count);
    panel->run_count = run_count;
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < run_count; i++) {
        panel->runs[i] = runs[i];
        panel->count += runs[i].count;
        low = real_min(low, axis_position(tree->axis, runs[i].row, runs[i].first));
        high = real_max(high, axis_position(tree->axis, runs[i].row, runs[i].first + runs[i].count - 1));
    }
    panel->extent = extent_between(low, high, tree->axis->kind);
    return true;
}

static uint32_t nodes_below(const Axis *axis, NodeRun run, double cut)
{
    uint32_t low = 0, high = run.count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (axis_position(axis, run.row, run.first + middle) < cut)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* How many nodes of each run go to the lower half. Any division is valid, so where the nodes coincide it is by count.
 */
static void divide(const Axis *axis, const Panel *panel, uint32_t *lower)
{
    size_t total = 0;
    for (size_t i = 0; i < panel->run_count; i++)
        total += lower[i] = nodes_below(axis, panel->runs[i], panel->extent.centre);
    if (total > 0 && total < panel->count)
        return;
    size_t wanted = panel->count / 2;
    for (size_t i = 0; i < panel->run_count; i++)
        wanted -= lower[i] = (uint32_t)size_min(panel->runs[i].count, wanted);
}

/* They have yet to be weighed. */
static bool make_halves(PanelTree *tree, Panel *panel, Status *status)
{
    uint32_t lower[MAX_CONVOLVE];
    divide(tree->axis, panel, lower);
    for (size_t side = 0; side < 2; side++) {
        NodeRun runs[MAX_CONVOLVE];
        size_t count = 0;
        for (size_t i = 0; i < panel->run_count; i++) {
            const NodeRun whole = panel->runs[i];
            runs[count] = side == 0 ? (NodeRun){whole.row, whole.first, lower[i]}
                                    : (NodeRun){whole.row, whole.first + lower[i], whole.count - lower[i]};
            count += runs[count].count > 0;
        }
        if (!panel_new(tree, runs, count, &panel->halves[side], status)) {
            panel_free(tree, &panel->halves[0]);
            return false;
        }
    }
    return true;
}

bool panel_split(PanelTree *tree, Panel *panel, Status *status)
{
    if (panel->halves[0])
        return true;
    if (!make_halves(tree, panel, status))
        return false;
    weigh_nodes(tree, panel->halves[0]);
    weigh_nodes(tree, panel->halves[1]);
    return true;
}

static bool make_rule(PanelTree *tree, Panel *panel, size_t order, Rule *rule, Status *status)
{
    rule->nodes = malloc(rule_bytes(tree, panel, order));
    if (!rule->nodes)
        return fail_with(status, ERROR_HOST, "no memory for the quadrature's rules");
    tree->bytes += rule_bytes(tree, panel, order);
    double positions[TILE_DISTANCES + AXIS_SLACK], weights[TILE_DISTANCES + AXIS_SLACK];
    if (order == RAW_ORDER)
        axis_read(tree->axis, panel->runs, panel->run_count, positions, weights);
    else
        chebyshev_rule(tree, panel, order, positions, weights);
    axis_pack(tree->axis, positions, weights, order == RAW_ORDER ? panel->count : order, rule->nodes);
    return true;
}

bool panel_place(PanelTree *tree, Panel *panel, size_t order, Batch *batch, Placement *placement, Status *status)
{
    Rule *rule = &panel->rules[order / ORDER_STEP];
    if (!rule->nodes && !make_rule(tree, panel, order, rule, status))
        return false;
    if (rule->placement.serial != batch->serial)
        memcpy(batch_place(batch, tree->axis->kind, rule_count(tree, panel, order), &rule->placement), rule->nodes,
               rule_bytes(tree, panel, order));
    *placement = rule->placement;
    return true;
}

/* The small panels that the large ones are made of. */
typedef struct {
    PanelTree *tree;
    Panel **panels;
    size_t count, capacity;
} Leaves;

static bool find_leaves(Leaves *leaves, Panel *panel, Status *status)
{
    if (panel->count > leaves->tree->large)
        return make_halves(leaves->tree, panel, status) && find_leaves(leaves, panel->halves[0], status) &&
               find_leaves(leaves, panel->halves[1], status);
    Panel **panels =
        array_grow(leaves->panels, &leaves->capacity, leaves->count + 1, sizeof(Panel *), "panels", status);
    if (!panels)
        return false;
    leaves->panels = panels;
    panels[leaves->count++] = panel;
    return true;
}

static void weigh_leaves(void *context, size_t first, size_t end, unsigned worker)
{
    const Leaves *leaves = context;
    (void)worker;
    for (size_t i = first; i < end; i++)
        weigh_nodes(leaves->tree, leaves->panels[i]);
}

bool panels_init(PanelTree *tree, const Axis *axis, const Chebyshev *chebyshev, Pool *pool, Status *status)
{
    NodeRun runs[MAX_CONVOLVE];
    for (uint32_t row = 0; row < axis->rows; row++)
        runs[row] = (NodeRun){row, 0, axis->steps};
    const size_t large = size_max(LEAST_LARGE, (size_t)axis->rows * axis->steps / MOST_LARGE_PANELS);
    *tree = (PanelTree){.axis = axis, .chebyshev = chebyshev, .large = large};
    Leaves leaves = {.tree = tree};
    const bool ok = panel_new(tree, runs, axis->rows, &tree->root, status) && find_leaves(&leaves, tree->root, status);
    if (ok) {
        pool_for(pool, leaves.count, 1, weigh_leaves, &leaves);
        weigh_halves(tree, tree->root);
    }
    free(leaves.panels);
    return ok;
}

void panels_free(PanelTree *tree)
{
    panel_free(tree, &tree->root);
}

/* Whether the panel, or one within it, was pinned. */
static bool trim(PanelTree *tree, Panel *panel)
{
    bool needed = false;
    for (size_t side = 0; side < 2 && panel->halves[side]; side++)
        needed |= trim(tree, panel->halves[side]);
    if (!needed && panel->count <= tree->large) {
        panel_free(tree, &panel->halves[0]);
        panel_free(tree, &panel->halves[1]);
    }
    free_rules(tree, panel);
    needed |= panel->pinned;
    panel->pinned = false;
    return needed;
}

void panels_trim(PanelTree *tree)
{
    trim(tree, tree->root);
    tree->bytes_when_trimmed = tree->bytes;
}
