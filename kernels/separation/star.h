/* What the survey sees of a density at one star, and the star's part in the likelihoods. */
#ifndef KERNELS_SEPARATION_STAR_H
#define KERNELS_SEPARATION_STAR_H

#include "kernels/separation/density.h"

#define LOG10_E 0x1.bcb7b1526e50ep-2
#define MAGNITUDE_AT_1_KPC 14.2
#define PLAIN_SPREAD 0.6   /* of absolute magnitudes, without --modfit */
#define BRIGHT_SPREAD 0.36 /* and with it, on the side that does not depend on distance */
#define LEAST_TERM 1e-15   /* below this, a star scores FLOOR_SCORE for that component alone */
#define FLOOR_SCORE (-241.0)

enum { MAX_CONVOLVE = 256 };

/* A model's terms are these three, any of which may be TERM_NONE, and then one for each stream. */
enum { SLOT_HALO, SLOT_DISK, SLOT_AUXILIARY, BACKGROUND_TERMS };

/* One node of the convolution over absolute magnitude. Their number is padded to a multiple of QUAD. */
typedef struct {
    double offset; /* in magnitudes */
    double ratio;  /* true distance over nominal distance */
    double weight; /* all of it that does not depend on the nominal distance */
    double spread; /* the rest is 2^(-spread steepness), with the Selection's steepness */
} MagnitudeNode;

typedef struct {
    Real magnitude;
    Real scale; /* efficiency and completeness, over the Gaussian's normalisation */
    Real steepness;
} Selection;

INLINE Real completeness(Real r)
{
    Real sum = horner(real_of(-2.41452056e-9), r, 7.82787167e-7);
    sum = horner(horner(sum, r, -1.01910181e-4), r, -1.42044161e-5 + 6.72278105e-3);
    sum = horner(horner(sum, r, 1.34993610e-3 - 0.229741062), r, 0.109325822 + 3.51630757);
    return horner(horner(sum, r, -16.7343282 - 10.4891551), r, 561.945007 + 8.55878159) / 532.0;
}

/* At the nominal distance r. The scale is NaN unless r is positive. */
INLINE Selection selection_at(Real r, bool modfit)
{
    const double root_two_pi = 0x1.40d931ff62706p+1;
    Selection selection;
    selection.magnitude = real_fma(real_of(5.0 * LOG10_E), real_log(r), real_of(MAGNITUDE_AT_1_KPC));
    Real scale = 0.9402 / (1.0 + real_exp(1.6171 * (selection.magnitude - 23.5877)));
    if (modfit) {
        const Real faint = 0.76 + 0.52 / (1.0 + real_exp(12.0 - r));
        scale = scale * completeness(r) / ((0.5 * root_two_pi) * (BRIGHT_SPREAD + faint));
        selection.steepness = (0.5 * LOG2_E) / (faint * faint);
    } else {
        scale = scale / (root_two_pi * PLAIN_SPREAD);
        selection.steepness = real_of(0.0);
    }
    selection.scale = real_select(real_lt(real_of(0.0), r), scale, real_of(double_from_bits(0x7ff8000000000000UL)));
    return selection;
}

/* The offsets ascend, so a quad whose last node has no spread has none at all. */
INLINE void star_weights(GLOBAL const MagnitudeNode *nodes, uint32_t count, const Selection *selection, Real *weights)
{
    for (uint32_t k = 0; k < count; k += QUAD) {
        GLOBAL const MagnitudeNode *quad = nodes + k;
        Real spread[QUAD], steepness[QUAD], factor[QUAD];
        if (quad[QUAD - 1].spread == 0.0) {
            FOR_QUAD (i)
                weights[k + (uint32_t)i] = real_of(quad[i].weight);
            continue;
        }
        FOR_QUAD (i) {
            spread[i] = real_of(quad[i].spread);
            steepness[i] = selection->steepness;
        }
        quad_falloff(spread, steepness, factor);
        FOR_QUAD (i)
            weights[k + (uint32_t)i] = (FALLOFF_UNIT * quad[i].weight) * factor[i];
    }
}

INLINE void start_ratios(TermKind kind, const LineOfSight *sight, GLOBAL const MagnitudeNode *nodes, Real *argument)
{
    Real ratio[QUAD];
    FOR_QUAD (i)
        ratio[i] = real_of(nodes[i].ratio);
    quad_start(kind, sight, ratio, argument);
}

/* The sight's distances are in units of the star's nominal one. */
INLINE Real star_sum_of_kind(TermKind kind, const Term *term, const LineOfSight *sight,
                             GLOBAL const MagnitudeNode *nodes, uint32_t count, const Real *weights)
{
    const Real peak = line_peak(kind, sight);
    if (!mask_any(is_lit(peak)))
        return real_of(0.0);
    Real sum[2] = {real_of(0.0), real_of(0.0)}, argument[QUAD], next[QUAD];
    start_ratios(kind, sight, nodes, next);
    for (size_t k = 0; k < count; k += QUAD) {
        FOR_QUAD (i)
            argument[i] = next[i];
        if (!starts_early(kind))
            start_ratios(kind, sight, nodes + k, argument);
        else if (k + QUAD < count)
            start_ratios(kind, sight, nodes + k + QUAD, next);
        quad_add(kind, term, argument, weights + k, sum);
    }
    return line_total(kind, peak, sum);
}

INLINE Real auxiliary_density(const Term *term, Real magnitude)
{
    return horner(horner(real_of(term->shape[0]), magnitude, term->shape[1]), magnitude, term->shape[2]);
}

/* One term's observed density at a star, given the star's own weights. */
INLINE Real star_density(const Term *term, Real3 direction, Real r, const Selection *selection,
                         GLOBAL const MagnitudeNode *nodes, uint32_t count, const Real *weights)
{
    if (term->kind == TERM_NONE)
        return real_of(0.0);
    if (term->kind == TERM_AUXILIARY) {
        Real sum = real_of(0.0);
        for (uint32_t k = 0; k < count; k++)
            sum = real_fma(weights[k], auxiliary_density(term, selection->magnitude + nodes[k].offset), sum);
        return selection->scale * sum;
    }
    LineOfSight sight = sight_of(term, direction);
    sight.slope = sight.slope * r;
    sight.rise = sight.rise * r;
    RETURN_BY_KIND(term, selection->scale * star_sum_of_kind(kind, term, &sight, nodes, count, weights));
}

/* MixturePart 0 is the background, and component j is stream j. */
typedef struct {
    double weight; /* exp(epsilon) */
    double integral;
} MixturePart;

typedef struct {
    double shares[BACKGROUND_TERMS]; /* each term's factor in the background's density */
    double total_weight;
} Mixture;

/* T_j = exp(epsilon_j) p_j / I_j. Term t's density at this star is densities[t * stride]. */
INLINE Real star_component(const Mixture *mixture, GLOBAL const MixturePart *components, uint32_t j,
                           GLOBAL const double *densities, size_t stride)
{
    Real density = real_of(0.0);
    if (j == 0)
        for (size_t t = 0; t < BACKGROUND_TERMS; t++)
            density = real_fma(real_of(mixture->shares[t]), real_load(densities + t * stride), density);
    else
        density = real_load(densities + (BACKGROUND_TERMS + j - 1) * stride);
    return components[j].weight * density / components[j].integral;
}

/* The star's score under component j alone, or for j = `count`, under all together. */
INLINE Real star_score(const Mixture *mixture, GLOBAL const MixturePart *components, uint32_t count, uint32_t j,
                       GLOBAL const double *densities, size_t stride)
{
    Real sum = real_of(0.0);
    for (uint32_t i = j < count ? j : 0; i < (j < count ? j + 1 : count); i++)
        sum = sum + star_component(mixture, components, i, densities, stride);
    const Mask floored = real_lt(real_abs(sum), real_of(j < count ? LEAST_TERM : 0.0));
    return real_select(floored, real_of(FLOOR_SCORE), LOG10_E * real_log(sum / mixture->total_weight));
}

#endif
