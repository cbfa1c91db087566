/* Nodes from sorted bodies, each made on its own. A chain of cells with one child each is one node: its smallest.
 * Cells are numbered as in Karras (2012, High Performance Graphics), here with up to eight children. */
#ifndef KERNELS_NBODY_CELLS_H
#define KERNELS_NBODY_CELLS_H

#include "kernels/nbody/fast/dark_mass.h"
#include "kernels/nbody/fast/softening.h"
#include "kernels/nbody/morton.h"

typedef struct {
    TreeRule rule;
    Morton morton;
    GLOBAL const MortonKey *keys; /* sorted */
    GLOBAL const Point *points;   /* likewise */
    GLOBAL const Moments *blocks;
    GLOBAL Node *nodes;
    GLOBAL Tensor *tensors;
    DarkMasses dark;
#if !defined(__OPENCL_VERSION__)
    const int16_t *levels; /* every measure_gap */
#endif
} Builder;

/* The level that a massive body shares with the one before it; -1 at either end. */
INLINE int measure_gap(const Builder *builder, uint32_t body)
{
    if (body == 0 || body >= builder->rule.massive)
        return -1;
    return shared_level(builder->morton, builder->keys[body - 1], builder->keys[body]);
}

INLINE int gap_level(const Builder *builder, uint32_t body)
{
#if defined(__OPENCL_VERSION__)
    return measure_gap(builder, body);
#else
    return builder->levels[body];
#endif
}

/* The largest node that starts with this body. */
INLINE uint32_t node_starting_at(const Builder *builder, uint32_t body, int level_before)
{
    return 2 * body + ((body < builder->rule.massive) & (gap_level(builder, body + 1) <= level_before));
}

/* How many of the next `limit` bodies in a direction are in this body's cell of that level. */
INLINE uint32_t cell_extent(const Builder *builder, uint32_t body, int direction, uint32_t limit, int level)
{
    const MortonKey own = builder->keys[body];
    uint32_t inside = 0, outside = limit + 1, probe = 1;
    while (outside - inside > 1) {
        if (shared_level(builder->morton, own, builder->keys[(int)body + direction * (int)probe]) >= level)
            inside = probe;
        else
            outside = probe;
        probe = outside > limit && 4 * inside < outside ? 4 * inside : inside + (outside - inside) / 2;
    }
    return inside;
}

/* From a point at that offset from a cell's middle. */
INLINE Vec3 farthest_corner(double side, Vec3 offset)
{
    return vec3(fabs(offset.x) + 0.5 * side, fabs(offset.y) + 0.5 * side, fabs(offset.z) + 0.5 * side);
}

/* The squared opening radius of a cell, whose centre of mass is `offset` from its middle. */
INLINE double opening_of(TreeRule rule, double side, Vec3 offset)
{
    if (rule.theta == 0.0)
        return double_from_bits(0x7ff0000000000000UL);
    double radius = side / rule.theta;
    if (rule.opening == OPEN_SW93) {
        radius = vec3_length(farthest_corner(side, offset)) / rule.theta; /* Salmon & Warren 1994 */
    } else if (rule.opening != OPEN_BH86) {
        /* side/theta alone misjudges a cell whose mass sits in one corner (Barnes 1994). */
        radius += vec3_length(offset);
    }
    return radius * radius;
}

/* Fills in the physics of the cell that holds these bodies. */
INLINE void weigh_cell(const Builder *builder, uint32_t first, uint32_t end, int level, Node *cell, Tensor *tensor)
{
    const Moments sum = moments_of(builder->points, builder->blocks, builder->rule.massive, first, end);
    const Vec3 origin = builder->points[first].at;
    const Vec3 shift = vec3_scale(sum.mass != 0.0 ? 1.0 / sum.mass : 0.0, sum.first);
    cell->at = vec3_add(origin, shift);
    cell->mass = sum.mass;

    const double xx = sum.second.xx - shift.x * sum.first.x, yy = sum.second.yy - shift.y * sum.first.y;
    const double zz = sum.second.zz - shift.z * sum.first.z, trace = xx + yy + zz;
    tensor->xx = 3.0 * xx - trace;
    tensor->xy = 3.0 * (sum.second.xy - shift.x * sum.first.y);
    tensor->xz = 3.0 * (sum.second.xz - shift.x * sum.first.z);
    tensor->yy = 3.0 * yy - trace;
    tensor->yz = 3.0 * (sum.second.yz - shift.y * sum.first.z);
    tensor->zz = 3.0 * zz - trace;

    const double side = builder->morton.side * power_of_two(-level);
    const Vec3 corner = morton_cell(origin, builder->morton.side, level);
    const Vec3 middle = vec3_scale(level > 0 ? side : 0.0, vec3_add(corner, vec3(0.5, 0.5, 0.5)));
    const Vec3 offset = vec3_sub(cell->at, middle);
    if (builder->rule.opening == OPEN_FAST) {
        const double unit = builder->rule.units.length;
        cell->extent.fast.sizes = pack_sizes(to_float(fabs(trace) / sum.mass * (unit * unit)), to_float(side * unit));
        cell->extent.fast.place = pack_place(vec3_scale(1.0 / side, offset), end - first);
        if (HAS_THREE_LENGTHS(builder->rule))
            cell->mass = with_dark_share(sum.mass, dark_mass_of(builder->dark, first, end) / sum.mass);
    } else {
        cell->extent.opening = opening_of(builder->rule, side, offset);
    }
}

/* The gap after a body parts two children of a cell. The first of them runs from `first` to that body. */
typedef struct {
    uint32_t first, body;
    int level, level_before; /* of that gap, and of the one before `first` */
} Gap;

/* Makes the body's own node. Returns whether the gap is its cell's first, and so has the cell to make. */
INLINE bool make_leaf(const Builder *builder, Gap gap, int level_behind)
{
    const Point point = builder->points[gap.body];
    /* A body after which the level rises starts a cell. One after which it falls ends a cell, and lends its number
     * only if that is a first child. */
    const bool has_number = (gap.level != level_behind) & (gap.level > gap.level_before);
    Node leaf = {
        point.at, {0.0}, LEAF_AFTER_CELL * has_number, node_starting_at(builder, gap.body + 1, gap.level), point.mass};
    if (HAS_THREE_LENGTHS(builder->rule)) {
        const uint32_t dark = builder->dark.motions[gap.body].dark;
        leaf.child |= LEAF_DARK * dark;
        leaf.mass = builder->rule.opening == OPEN_FAST ? with_dark_share(leaf.mass, dark) : leaf.mass;
    }
    builder->nodes[node_of_body(gap.body)] = leaf;
    return gap.level_before != gap.level;
}

/* Where the gap's cell ends. */
INLINE uint32_t cell_end(const Builder *builder, Gap gap)
{
    return gap.body + 2 + cell_extent(builder, gap.body + 1, 1, builder->rule.massive - gap.body - 2, gap.level);
}

/* Returns a FAULT_*. */
INLINE uint32_t make_cell(const Builder *builder, Gap gap, uint32_t end)
{
    const int level_after = gap_level(builder, end);

    Node cell;
    Tensor tensor;
    weigh_cell(builder, gap.first, end, gap.level, &cell, &tensor);
    cell.child = 2 * gap.body + (gap.first == gap.body);
    cell.skip = node_starting_at(builder, end, level_after);

    /* A first child takes the number of its last body, and any other cell that of its first. */
    const uint32_t slot = level_after > gap.level_before ? end - 1 : gap.first;
    builder->nodes[2 * slot] = cell;
    builder->tensors[slot] = tensor;
    if (builder->rule.opening == OPEN_FAST && builder->morton.side * builder->rule.units.length > WIDEST_FAST_ROOT)
        return FAULT_TOO_WIDE;
    return builder->morton.side * power_of_two(-gap.level) > 0x1p-52 ? FAULT_NONE : FAULT_COINCIDENT;
}

#endif
