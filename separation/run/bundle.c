#include "separation/run/bundle.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/output.h"
#include "separation/report/report.h"
#include "separation/run/labels.h"
#include "separation/run/tags.h"

#define LIKELIHOOD_FILE "results.txt"
#define OPERATIONS_PER_SECOND 3e10 /* what one AVX2 core does in these kernels, a fused operation being two */
#define BYTES_PER_STAR 100.0       /* in the catalogue, and as text while it is read */
#define BYTES_PER_NUMBER 32.0      /* in a file */
#define SMALL_FILE_BYTES 65536.0

typedef struct {
    Driver *driver;
    const Options *options;
    StripeWorkunit *workunit;
    StripeScorer *scorer;
    size_t done;    /* sets */
    double *scores; /* for each of those: the integrals, the likelihoods alone, and the likelihood */
    bool refused;   /* the next set cannot be scored, which ends the run once the earlier ones are reported */
    Status refusal;
} Bundle;

static size_t score_size(const StripeWorkunit *workunit)
{
    return 2 * (workunit->file.model.stream_count + 1) + 1;
}

static StripeScore stored_score(const Bundle *bundle, size_t set)
{
    const size_t size = score_size(bundle->workunit);
    const double *values = bundle->scores + set * size;
    return (StripeScore){values, values + size / 2, values[size - 1]};
}

static void store_score(Bundle *bundle, StripeScore score)
{
    const size_t size = score_size(bundle->workunit);
    double *values = bundle->scores + bundle->done++ * size;
    memcpy(values, score.integrals, size / 2 * sizeof *values);
    memcpy(values + size / 2, score.likelihoods, size / 2 * sizeof *values);
    values[size - 1] = score.likelihood;
}

static StripeScorerSetup setup_for(const Options *options, const StripeWorkunit *workunit, size_t sets)
{
    return (StripeScorerSetup){&workunit->file.survey, &workunit->stars, &workunit->file.model, options->quadrature,
                               (double)sets};
}

static bool is_done(const void *self)
{
    const Bundle *bundle = self;
    return bundle->refused || bundle->done == bundle->workunit->set_count;
}

static bool begin_set(Bundle *bundle, Status *status)
{
    bundle->refused = bundle->done < bundle->workunit->set_count &&
                      !stripe_workunit_check_set(bundle->workunit, bundle->done, &bundle->refusal);
    return is_done(bundle) ||
           stripe_scorer_begin(bundle->scorer, stripe_workunit_model(bundle->workunit, bundle->done), status);
}

static void checkpoint_sets(Bundle *bundle, Checkpoint *checkpoint)
{
    checkpoint_size(checkpoint, "sets done", &bundle->done, bundle->workunit->set_count);
    checkpoint_doubles(checkpoint, "their scores", bundle->scores, bundle->done * score_size(bundle->workunit));
}

static bool save(void *self, Checkpoint *checkpoint, Status *status)
{
    Bundle *bundle = self;
    checkpoint_sets(bundle, checkpoint);
    if (!is_done(bundle))
        stripe_scorer_checkpoint(bundle->scorer, checkpoint);
    return checkpoint_ok(checkpoint, status);
}

static bool start(void *self, Checkpoint *saved, Status *status)
{
    Bundle *bundle = self;
    bundle->done = 0;
    if (saved) {
        checkpoint_sets(bundle, saved);
        if (!checkpoint_ok(saved, status))
            return false;
    }
    const StripeScorerSetup setup =
        setup_for(bundle->options, bundle->workunit, bundle->workunit->set_count - bundle->done);
    stripe_scorer_free(bundle->scorer);
    bundle->scorer = stripe_scorer_new(&setup, driver_backend(bundle->driver), status);
    if (!bundle->scorer || !begin_set(bundle, status))
        return false;
    if (saved && !is_done(bundle))
        stripe_scorer_checkpoint(bundle->scorer, saved);
    return !saved || checkpoint_ok(saved, status);
}

static bool advance(void *self, Status *status)
{
    Bundle *bundle = self;
    if (!stripe_scorer_advance(bundle->scorer, status))
        return false;
    if (!stripe_scorer_is_done(bundle->scorer))
        return true;
    const StripeScore score = stripe_scorer_score(bundle->scorer);
    if (isnan(score.integrals[0])) {
        bundle->refused = true;
        status_set(&bundle->refusal, ERROR_INPUT,
                   "set %zu: the background's integral is not a number; check the areas and powers", bundle->done);
        return true;
    }
    store_score(bundle, score);
    return begin_set(bundle, status);
}

static double progress(const void *self)
{
    const Bundle *bundle = self;
    if (is_done(bundle))
        return 1.0;
    return ((double)bundle->done + stripe_scorer_progress(bundle->scorer)) / (double)bundle->workunit->set_count;
}

static void describe(const void *self, char *text, size_t size)
{
    const Bundle *bundle = self;
    snprintf(text, size, "%zu of %zu sets done", bundle->done, bundle->workunit->set_count);
}

static bool write_likelihood(Driver *driver, double likelihood, Status *status)
{
    const char *path = driver_resolve(driver, LIKELIHOOD_FILE, status);
    Output output;
    if (!path || !output_open(&output, path, status))
        return false;
    fprintf(output.file, "%.15f", likelihood);
    return output_close(&output, status);
}

static bool wants_labels(const Options *options)
{
    return options->labels && *options->labels;
}

static void illustrate(const Bundle *bundle, const Model *model, StripeScore score)
{
    Report *report = driver_report(bundle->driver);
    const StripeWorkunit *workunit = bundle->workunit;
    if (!report)
        return;
    if (bundle->done > 1)
        report_note(report, "The pictures show the last of %zu parameter sets.", bundle->done);
    report_stripe(report, &(ScoredStripe){&workunit->file.survey, &workunit->stars, model, score,
                                          driver_backend(bundle->driver)});
}

/* Each set's files would replace those of the one before, so only the last one's are written. */
static bool finish(void *self, Result *result, Status *status)
{
    Bundle *bundle = self;
    StripeWorkunit *workunit = bundle->workunit;
    const Options *options = bundle->options;
    Labeller labeller = {.survey = &workunit->file.survey,
                         .stars = &workunit->stars,
                         .star_text = &workunit->star_text,
                         .columns = options->columns,
                         .backend = driver_backend(bundle->driver),
                         .pulse = driver_pulse(bundle->driver),
                         .provenance = driver_provenance(bundle->driver)};
    random_start(&labeller.random, result->seed);
    if (!stripe_tags_add_counts(result, workunit->set_count, workunit->stated_parameters, status))
        return false;
    for (size_t set = 0; set < bundle->done; set++) {
        const Model *model = stripe_workunit_model(workunit, set);
        const StripeScore score = stored_score(bundle, set);
        const bool is_last = set + 1 == bundle->done;
        if (wants_labels(options) &&
            !labels_draw(&labeller, model, score.integrals, is_last ? options->labels : NULL, stdout, status))
            return false;
        if (options->likelihood_text && is_last && !write_likelihood(bundle->driver, score.likelihood, status))
            return false;
        if (is_last)
            illustrate(bundle, model, score);
        if (!stripe_tags_add_score(result, set, model, workunit->stars.count, score, status))
            return false;
    }
    if (bundle->refused)
        *status = bundle->refusal;
    return !bundle->refused;
}

bool bundle_check_outputs(Driver *driver, const Options *options, Status *status)
{
    const char *path = options->likelihood_text ? driver_resolve(driver, LIKELIHOOD_FILE, status) : "";
    return path && driver_check_output(driver, path, status) && driver_check_output(driver, options->labels, status);
}

bool bundle_run(Driver *driver, const Options *options, StripeWorkunit *workunit, Status *status)
{
    Bundle bundle = {.driver = driver, .options = options, .workunit = workunit};
    Job job = {.self = &bundle,
               .identity = stripe_workunit_digest(workunit),
               .start = start,
               .is_done = is_done,
               .advance = advance,
               .progress = progress,
               .save = save,
               .finish = finish,
               .describe = describe};
    digest_integer(&job.identity, options->quadrature);

    /* The seed decides the labels alone. They are drawn at the end, and no score depends on them. A fit that ends
     * with this run may have set one already, which after a resume is not the driver's. */
    Result *result = driver_result(driver);
    result->inputs = job.identity;
    if (wants_labels(options) && !result->has_seed) {
        result->has_seed = true;
        result->seed = driver_seed(driver);
    }

    bundle.scores = array_new(workunit->set_count, score_size(workunit) * sizeof(double), "scores", status);
    const bool ok =
        bundle.scores && bundle_check_outputs(driver, options, status) && driver_run(driver, &job, false, status);
    stripe_scorer_free(bundle.scorer);
    free(bundle.scores);
    return ok;
}

Estimate bundle_estimate(const Options *options, const StripeWorkunit *workunit)
{
    const StripeScorerSetup setup = setup_for(options, workunit, workunit->set_count);
    const StripeScorerCost cost = stripe_scorer_cost(&setup);
    const double stars = (double)workunit->stars.count, scores = (double)(workunit->set_count * score_size(workunit));
    const double labels = wants_labels(options) ? stars * (double)(8 + workunit->file.model.stream_count) : 0.0;

    /* The scores stand in three checkpoint files at most, in the result file and on stderr. */
    return (Estimate){.steps = (double)workunit->set_count,
                      .operations = cost.cpu_seconds * OPERATIONS_PER_SECOND,
                      .memory_bytes = cost.bytes + stars * BYTES_PER_STAR,
                      .disk_bytes = SMALL_FILE_BYTES + BYTES_PER_NUMBER * (3.0 * stars + 5.0 * scores + labels)};
}
