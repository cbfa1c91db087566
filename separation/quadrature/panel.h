/* An axis cut in halves, and those again, as far as is asked for. A panel offers its own nodes as a rule, or fewer
 * Chebyshev nodes whose weights give the same sum for every polynomial of a degree below their number. Nothing here
 * depends on the model, or on what was asked for before. */
#ifndef SEPARATION_QUADRATURE_PANEL_H
#define SEPARATION_QUADRATURE_PANEL_H

#include "common/cpu/pool.h"
#include "separation/quadrature/axis.h"
#include "separation/quadrature/batch.h"
#include "separation/quadrature/bounds.h"
#include "separation/quadrature/rules.h"

/* Orders are multiples of ORDER_STEP up to MAX_ORDER; RAW_ORDER stands for a panel's own nodes. */
enum { ORDER_STEP = QUAD, RAW_ORDER = 0, ORDER_COUNT = MAX_ORDER / ORDER_STEP + 1 };

typedef struct {
    double *nodes; /* in the kernels' form */
    Placement placement;
} Rule;

typedef struct Panel {
    AxisInterval extent; /* from its first node to its last */
    size_t count;
    double weight, log_weight; /* the sum of the weights' sizes, and that to base 2 */
    double moments[MAX_ORDER];
    struct Panel *halves[2];
    Rule rules[ORDER_COUNT];
    bool pinned;
    size_t run_count;
    NodeRun runs[];
} Panel;

/* The Chebyshev nodes of the first kind, for each order. */
typedef struct {
    double nodes[ORDER_COUNT][MAX_ORDER];
} Chebyshev;

void chebyshev_init(Chebyshev *chebyshev);

typedef struct {
    const Axis *axis;
    const Chebyshev *chebyshev;
    Panel *root;
    size_t large; /* a panel with more nodes gets its moments from its halves, and always keeps them */
    size_t bytes, bytes_when_trimmed; /* held in panels and rules */
} PanelTree;

/* The axis and the nodes must outlive the tree. Call panels_free even after a failure; it is harmless on zeros. */
bool panels_init(PanelTree *tree, const Axis *axis, const Chebyshev *chebyshev, Pool *pool, Status *status);
void panels_free(PanelTree *tree);

/* Makes the halves of a panel of two nodes or more, unless it has them. */
bool panel_split(PanelTree *tree, Panel *panel, Status *status);

/* Puts the rule into the batch, unless it is there. A raw rule must fit a tile. */
bool panel_place(PanelTree *tree, Panel *panel, size_t order, Batch *batch, Placement *placement, Status *status);

/* Frees every rule, and the small panels that no pinned one needs. It clears the pins. */
void panels_trim(PanelTree *tree);

#endif
