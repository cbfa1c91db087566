/* The pictures of report_stripe, and what they share. */
#ifndef SEPARATION_REPORT_PARTS_H
#define SEPARATION_REPORT_PARTS_H

#include "separation/likelihood/membership.h"
#include "separation/report/report.h"

/* Streams beyond these have no view or curve of their own. */
enum { PICTURED_STREAMS = 7 };

typedef struct {
    char text[32];
} ComponentName;

/* MixturePart 0 is the background. */
ComponentName stripe_component_name(size_t component);

static inline unsigned stripe_component_colour(size_t component)
{
    return component == 0 ? COLOUR_FAINT : component <= PICTURED_STREAMS ? (unsigned)component : COLOUR_TEXT;
}

/* As membership_new, but a failure abandons the report. */
Membership *stripe_membership(Report *report, const ScoredStripe *stripe, const Catalogue *stars);

void report_wedge(Report *report, const ScoredStripe *stripe);
void report_counts(Report *report, const ScoredStripe *stripe);

#endif
