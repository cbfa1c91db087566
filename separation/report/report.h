/* The separation program's sections of a report. */
#ifndef SEPARATION_REPORT_REPORT_H
#define SEPARATION_REPORT_REPORT_H

#include "common/report/report.h"
#include "separation/likelihood/scorer.h"

/* A model that has been scored, and what it was scored on. */
typedef struct {
    const Survey *survey;
    const Catalogue *stars;
    const Model *model;
    StripeScore score;
    Backend *backend;
} ScoredStripe;

/* The stars by component, the data against the model, and the parameters. */
void report_stripe(Report *report, const ScoredStripe *stripe);

#endif
