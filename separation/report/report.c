#include "separation/report/report.h"

#include <stdio.h>

#include "separation/report/parts.h"

ComponentName stripe_component_name(size_t component)
{
    ComponentName name = {"Background"};
    if (component > 0)
        snprintf(name.text, sizeof name.text, "Stream %zu", component);
    return name;
}

Membership *stripe_membership(Report *report, const ScoredStripe *stripe, const Catalogue *stars)
{
    Status status = {0};
    Membership *membership =
        membership_new(stripe->survey, stripe->model, stripe->score.integrals, stars, stripe->backend, &status);
    if (!membership)
        report_abandon(report, &status);
    return membership;
}

static void add_background(Report *report, const Background *background, double share)
{
    report_fact(report, "background's share of stars", "%.1f %%", 100.0 * share);
    report_fact(report, "profile", "%s", background->broken ? "broken power law" : "Hernquist halo and thick disk");
    if (!background->broken)
        report_fact(report, "halo weight f", "%.7g", background->halo_weight);
    report_fact(report, "flattening q", "%.7g", background->q);
    report_fact(report, "inner and outer power", "%.7g, %.7g", background->inner_power, background->outer_power);
    if (!background->broken && (background->a != 0.0 || background->b != 0.0 || background->c != 0.0))
        report_fact(report, "auxiliary a, b, c", "%.7g, %.7g, %.7g", background->a, background->b, background->c);
}

static void add_parameters(Report *report, const ScoredStripe *stripe)
{
    const Model *model = stripe->model;
    Membership *membership = stripe_membership(report, stripe, stripe->stars);
    if (!membership)
        return;
    report_section(report, "The model");
    add_background(report, &model->background, membership_share(membership, 0));
    if (model->stream_count > 0)
        report_table(report, (const char *[]){"Stream", "Share", "ε", "μ (deg)", "r (kpc)", "θ (rad)", "φ (rad)",
                                              "σ (kpc)", NULL});
    for (size_t j = 0; j < model->stream_count; j++) {
        const Stream *s = &model->streams[j];
        report_cell(report, "%zu", j + 1);
        report_cell(report, "%.1f %%", 100.0 * membership_share(membership, j + 1));
        const double values[STREAM_PARAMETERS] = {s->epsilon, s->mu, s->r, s->theta, s->phi, s->sigma};
        for (size_t i = 0; i < STREAM_PARAMETERS; i++)
            report_cell(report, "%.5g", values[i]);
    }
    membership_free(membership);
}

void report_stripe(Report *report, const ScoredStripe *stripe)
{
    char heading[64];
    snprintf(heading, sizeof heading, "Stripe %d", stripe->survey->wedge);
    report_section(report, heading);
    report_fact(report, "stars", "%zu", stripe->stars->count);
    report_fact(report, "likelihood", "%.10g", stripe->score.likelihood);
    if (stripe->score.likelihood == UNDEFINED_LIKELIHOOD)
        report_note(report, "The likelihood is undefined. There may be no stars, a stream too thin or too far off to "
                            "reach the stripe, or a star where the model has no density.");
    report_wedge(report, stripe);
    report_counts(report, stripe);
    add_parameters(report, stripe);
}
