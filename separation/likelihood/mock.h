/* Stars drawn from a model, as the survey would see them: inside its footprint and outside its cuts. */
#ifndef SEPARATION_LIKELIHOOD_MOCK_H
#define SEPARATION_LIKELIHOOD_MOCK_H

#include "common/base/pulse.h"
#include "separation/model/model.h"

typedef struct {
    double l, b, r;
    size_t component; /* 0 for the background */
} MockStar;

typedef struct Mock Mock;

/* The survey must outlive it. NULL on failure. */
Mock *mock_new(const Survey *survey, const Model *model, uint32_t seed, Status *status);
void mock_free(Mock *mock);

/* Fails for a component that is too faint within the area to be drawn from. */
bool mock_draw(Mock *mock, Pulse pulse, MockStar *star, Status *status);

#endif
