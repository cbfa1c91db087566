/* The records of a tree, laid out alike on the host and on a device. docs/contributors/tree.md explains the scheme. */
#ifndef KERNELS_NBODY_TREE_H
#define KERNELS_NBODY_TREE_H

#include "kernels/nbody/softening.h"
#include "kernels/vec3.h"

#if defined(__OPENCL_VERSION__)
#define RECORD_ALIGNED __attribute__((aligned(16))) /* for loads of 16 bytes */
#else
#define RECORD_ALIGNED
#endif

/* A body is a Point and a Motion at one index. Each step sorts both into Morton order. */
typedef struct RECORD_ALIGNED {
    Vec3 at;
    double mass;
} Point;

typedef struct RECORD_ALIGNED {
    Vec3 velocity;
    uint32_t origin; /* the body's place in the workunit's order */
    uint32_t dark;   /* 0 or 1 */
} Motion;

/* Self-gravity, as adaptive stepping takes it. */
typedef struct RECORD_ALIGNED {
    Vec3 acceleration;
    double omega2; /* the sum of m / (r^2 + eps^2)^(3/2) over the same terms, the body's own included */
} Pull;

typedef union {
    double opening; /* the squared distance within which a cell is opened */
    struct {
        uint32_t sizes, place; /* see fast/outline.h */
    } fast;
} Extent;

/* Node 2i + 1 is body i. Node 2i is a cell that starts or ends with body i, where there is one. A depth-first walk
 * starts at tree_root, and is over at node 2 * massive. A cell's descendants all have numbers below its `skip`,
 * and the nodes that come after it have none below. */
typedef struct RECORD_ALIGNED {
    Vec3 at;              /* the centre of mass */
    Extent extent;        /* all zeros for a body */
    uint32_t child, skip; /* a body's `child` holds LEAF_* flags */
    double mass;          /* see fast/softening.h for its last bits */
} Node;

enum { LEAF_AFTER_CELL = 1, LEAF_DARK = 2 };

/* That of node 2i is at index i. */
typedef struct RECORD_ALIGNED {
    double xx, xy, xz, yy, yz, zz;
} Tensor;

/* Sums of m, m d and m d d over consecutive bodies, where d is measured from the first of them. */
typedef struct RECORD_ALIGNED {
    double mass;
    Vec3 first;
    Tensor second;
} Moments;

enum { OPEN_TREE_CODE, OPEN_SW93, OPEN_BH86, OPEN_FAST };

/* Fast gravity multiplies lengths and masses by these powers of two. Tolerances are as rough_log gives them. */
typedef struct {
    double length, mass;
    float eps2;                 /* the least, if there are three */
    float light, mixed, dark;   /* all three */
    float far_floor;            /* the squared distance beyond which they hardly differ; 0 for one length */
    int32_t log_squared_spread; /* the rough_log of the square of the largest less the least */
    int32_t edge_tolerance, quadrupole_tolerance, monopole_tolerance, far_field_tolerance;
    int32_t unused;
} FastUnits;

#define WIDEST_FAST_ROOT 0x1p22 /* in those units, where the softening length is about 2^-20 */

/* What stays the same for a whole run. */
typedef struct {
    double theta;
    Softening eps2;
    double base_side;       /* the root's side before any doubling */
    FastUnits units;        /* for OPEN_FAST */
    uint32_t count;         /* of bodies */
    uint32_t massive;       /* those with mass, which the sort puts first */
    uint32_t opening;       /* one of OPEN_* */
    uint32_t quadrupoles;   /* 0 or 1 */
    uint32_t sums_omega;    /* 1 if the walks also sum each body's Pull.omega2 */
    uint32_t three_lengths; /* 1 unless the softenings are all the same */
} TreeRule;

/* A device's program is built for the case in hand, so that a run pays nothing for what it does not use. */
#if defined(__OPENCL_VERSION__)
#define HAS_THREE_LENGTHS(rule) THREE_LENGTHS
#define SUMS_OMEGA(rule) WITH_OMEGA
#else
#define HAS_THREE_LENGTHS(rule) ((rule).three_lengths != 0)
#define SUMS_OMEGA(rule) ((rule).sums_omega != 0)
#endif

/* Why a tree cannot be built. */
enum { FAULT_NONE, FAULT_RUNAWAY, FAULT_COINCIDENT, FAULT_TOO_WIDE };

INLINE bool node_is_body(uint32_t node)
{
    return node & 1;
}

INLINE uint32_t node_of_body(uint32_t body)
{
    return 2 * body + 1;
}

/* Whether there is a node 2 * body. */
INLINE bool has_cell(GLOBAL const Node *nodes, uint32_t body)
{
    return nodes[node_of_body(body)].child & LEAF_AFTER_CELL;
}

INLINE uint32_t tree_root(uint32_t massive)
{
    return massive == 1 ? node_of_body(0) : 0;
}

/* Keeps every product of lengths finite, and the tree's depth under DEEPEST_LEVEL. */
#define LARGEST_REACH 0x1p199

INLINE bool is_within_reach(Vec3 at)
{
    return fabs(at.x) <= LARGEST_REACH && fabs(at.y) <= LARGEST_REACH && fabs(at.z) <= LARGEST_REACH;
}

/* How often the root must be doubled to hold this position. Positive doubles are ordered as their patterns are,
 * and a doubling adds 2^52 to the pattern. */
INLINE uint32_t root_doublings(double base_side, Vec3 at)
{
    const double x = fabs(at.x), y = fabs(at.y), z = fabs(at.z), larger = x > y ? x : y;
    const uint64_t needed = double_bits(2.0 * (larger > z ? larger : z)), base = double_bits(base_side);
    return needed <= base ? 0 : (uint32_t)((needed - base - 1) >> 52) + 1;
}

INLINE double root_side(double base_side, uint32_t doublings)
{
    return double_from_bits(double_bits(base_side) + ((uint64_t)doublings << 52));
}

/* Devices may flush subnormal floats, so none is ever made from a double. */
INLINE float to_float(double value)
{
    return fabs(value) < 0x1p-100 ? 0.0F : (float)value;
}

INLINE double power_of_two(int exponent)
{
    return double_from_bits((uint64_t)(1023 + exponent) << 52);
}

#endif
