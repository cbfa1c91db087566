/* A model as the kernels take it. Weights stay outside the terms, so that most changes to a model leave most of its
 * terms as they were, and what was computed for them stands. */
#ifndef SEPARATION_MODEL_TERMS_H
#define SEPARATION_MODEL_TERMS_H

#include "separation/model/model.h"

#define THINNEST_STREAM 1e-4 /* in kpc; the integral of one no wider is taken as 0 */

static inline size_t term_count(const Model *model)
{
    return BACKGROUND_TERMS + model->stream_count;
}

TermKind halo_kind(const Background *background);

/* Fills in term_count terms. */
void model_terms(const Model *model, const Frame *frame, Term *terms);

/* Also sets the weights of the stream_count + 1 components, and leaves their integrals alone. */
Mixture model_mixture(const Model *model, MixturePart *components);

bool term_equal(const Term *a, const Term *b);

#endif
