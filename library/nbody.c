/* An N-body workunit as a model. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/log.h"
#include "library/model.h"
#include "nbody/format/bodies.h"
#include "nbody/format/catalogue.h"
#include "nbody/format/histogram_columns.h"
#include "nbody/run/checks.h"
#include "nbody/run/inputs.h"
#include "nbody/run/problem.h"
#include "nbody/score/binning/stars.h"

typedef struct {
    hs_model model;
    NbodyOptions options;
    Text script;
    BodyFiles body_files;
    bool body_files_are_checked;
    Histogram data;
    RunInputs inputs; /* with the parameters as the options have them */
    RunParameters parameters;
    OrbitMemo orbit_memo;
} Nbody;

typedef struct {
    const hs_input *workunit, *data, *body_files;
    size_t body_file_count;
} Inputs;

static const Syntax syntax = {.program = "milkyway_nbody", .topics = nbody_topics, .letters = nbody_letters};

/* ---- Opening ---- */

static bool bin_catalogue(Nbody *own, const Text *text, const WorkunitInput *lua, Status *status)
{
    ScorerSetup setup = {.isa = backend_isa(own->model.backend)};
    Stars stars = {0};
    bool ok = workunit_scoring(&setup, lua, status) && catalogue_parse(&stars, text, own->options.columns, status);
    stars.mass = own->options.stream_mass > 0 ? own->options.stream_mass : stars.mass;
    ok = ok && histogram_of_stars(&own->data, &stars, &setup, status);
    digest_bytes(&own->inputs.data_digest, text->data, text->size);
    digest_string(&own->inputs.data_digest, own->options.columns);
    digest_double(&own->inputs.data_digest, stars.mass);
    free(stars.items);
    return ok;
}

static bool is_catalogue(const Text *text, const char *choices)
{
    return catalogue_is(text) || column_chosen(choices, catalogue_columns.items, &(ColumnChoice){0});
}

static bool read_data(Nbody *own, const hs_input *input, const WorkunitInput *lua, Status *status)
{
    NbodyOptions *options = &own->options;
    Text text = {0};

    if (input && !model_load(&text, input, TEXT_LIMIT_TABLE, status))
        return false;
    options->workunit = own->script.name;
    options->data = input ? "the data" : NULL;
    options->catalogue = input && is_catalogue(&text, options->columns) ? options->data : NULL;
    own->inputs.data = input ? &own->data : NULL;
    own->body_files.columns = inputs_body_choices(options);
    const bool ok =
        inputs_check_choices(options, status) &&
        (options->catalogue || options->stream_mass == 0 || fail(status, "--stream-mass needs a catalogue of stars")) &&
        (!input ||
         (options->catalogue ? run_parameters_check(&own->parameters, status) && bin_catalogue(own, &text, lua, status)
                             : inputs_parse_data(&own->data, options, &text, &own->inputs.data_digest, status)));
    text_free(&text);
    return ok;
}

/* Once the workunit has made its bodies. A file under a mistaken name would leave it reading the one on disk. */
static void warn_of_unread_files(Nbody *own)
{
    const BodyFiles *files = &own->body_files;
    char read[512] = "";

    if (own->body_files_are_checked)
        return;
    own->body_files_are_checked = true;
    for (size_t i = 0; i < files->count; i++)
        if (files->items[i].is_read)
            snprintf(read + strlen(read), sizeof read - strlen(read), "%s'%s'", *read ? ", " : "",
                     files->items[i].name);
    for (size_t i = 0; i < files->count; i++)
        if (!files->items[i].is_read)
            log_warning("the body file '%s' was given, but %s has not read it; it asked for %s", files->items[i].name,
                        own->script.name, *read ? read : "none");
}

/* So that they can be had from the model before its first run. One that cannot be set up yet will say so then. */
static void read_body_files(Nbody *own, const WorkunitInput *lua)
{
    Workunit workunit;
    if (strstr(own->script.data, "manual_bodies") && run_parameters_check(&own->parameters, &(Status){0}) &&
        workunit_evaluate(&workunit, lua, &(Status){0})) {
        workunit_free(&workunit);
        warn_of_unread_files(own);
    }
}

static bool open_nbody(hs_model *model, const void *given, Status *status)
{
    const Inputs *inputs = given;
    Nbody *own = (Nbody *)model;

    own->options = nbody_default_options();
    if (!words_parse(&model->words, &syntax, &own->options, &model->shared, status) ||
        !model_open_backend(model, status) || !model_load(&own->script, inputs->workunit, TEXT_LIMIT_SMALL, status))
        return false;
    if (!inputs->body_files && inputs->body_file_count > 0)
        return fail(status, "the body files are NULL");
    for (size_t i = 0; i < inputs->body_file_count; i++) {
        Text text = {0};
        if (!model_load(&text, &inputs->body_files[i], TEXT_LIMIT_TABLE, status) ||
            !body_files_add(&own->body_files, inputs->body_files[i].name, text, status))
            return false;
    }
    own->inputs = inputs_from_flags(&own->options, &model->shared, &own->script, &own->body_files);
    own->inputs.lua.sandbox.quiet = true;
    own->inputs.lua.sandbox.pulse = caller_pulse(&model->caller);
    own->inputs.lua.orbit_memo = &own->orbit_memo;

    WorkunitInput lua = own->inputs.lua;
    if (!run_parameters_resolve(&own->parameters, &lua, &model->shared.settings, 0, status) ||
        !read_data(own, inputs->data, &lua, status))
        return false;
    model->parameters = own->parameters.items;
    model->parameter_count = own->parameters.count;
    read_body_files(own, &lua);
    return true;
}

static void close_nbody(hs_model *model)
{
    Nbody *own = (Nbody *)model;
    text_free(&own->script);
    body_files_free(&own->body_files);
    histogram_free(&own->data);
    run_parameters_free(&own->parameters);
    orbit_memo_free(&own->orbit_memo);
}

/* ---- One run ---- */

static bool add_bodies(hs_result *result, const Setup *setup, const Bodies *bodies, Status *status)
{
    const BodiesLayout layout =
        bodies_layout(&(BodiesOutput){.ecsv = true,
                                      .sun = setup->workunit.context.score.sun,
                                      .params = setup->has_binning ? &setup->binning.params : NULL});
    if (!answer_add_table(result, "bodies", layout.columns, layout.count, bodies->count, status))
        return false;
    for (size_t i = 0; i < bodies->count; i++) {
        double values[BODY_OUTPUT_COLUMNS];
        bodies_row(&layout, &bodies->items[i], values);
        answer_set_row(result, i, values);
    }
    return true;
}

static bool add_histogram_keys(hs_result *result, const Histogram *histogram, Status *status)
{
    const Vec3 mean = histogram->momentum.mean, error = histogram->momentum.error;
    const size_t axes = histogram->has_momentum ? 3 : 0;
    const struct {
        EcsvColumn column;
        const double *values;
        size_t count;
    } keys[] = {
        {{.name = "n", .whole = true}, &(double){(double)histogram->total}, 1},
        {{.name = "massPerParticle"}, &histogram->body_mass, 1},
        {{.name = "totalSimulated", .whole = true}, &(double){(double)histogram->simulated}, 1},
        {{.name = "lambdaBins", .whole = true}, &(double){histogram->lambda_bins}, 1},
        {{.name = "betaBins", .whole = true}, &(double){histogram->beta_bins}, 1},
        {{.name = "L"}, (const double[]){mean.x, mean.y, mean.z}, axes},
        {{.name = "LErr"}, (const double[]){error.x, error.y, error.z}, axes},
        {{.name = "EMDRange"}, histogram->range_limits, histogram->range_limit_count},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i].count > 0 &&
            !answer_add_array(result, "histogram_keys", keys[i].column, keys[i].values, keys[i].count, status))
            return false;
    return true;
}

static bool add_histogram(hs_result *result, const Histogram *histogram, Status *status)
{
    HistogramFields names;
    histogram_fields_name(&names);
    if (!answer_add_table(result, "histogram", names.fields, histogram_row_length(histogram->columns),
                          histogram_size(histogram), status))
        return false;
    for (size_t i = 0; i < histogram_size(histogram); i++) {
        double values[HISTOGRAM_FIELDS];
        histogram_bin_to_row(&histogram->bins[i], values);
        answer_set_row(result, i, values);
    }
    return add_histogram_keys(result, histogram, status);
}

static bool describe_run(const Setup *setup, Simulation *simulation, bool with_tables, hs_result *result,
                         Status *status)
{
    const Outcome outcome = simulation_outcome(simulation);
    Result tags = {0};
    checks_warn_about_outcome(setup, &outcome);
    const bool ok =
        simulation_record(simulation, &tags, status) && answer_add_tags(result, &tags, status) &&
        (!with_tables ||
         (add_bodies(result, setup, outcome.written.bodies, status) &&
          (!outcome.scorer || add_histogram(result, scorer_histogram(outcome.scorer, outcome.scored->items), status))));
    result_free(&tags);
    return ok;
}

static bool simulate(Nbody *own, const RunInputs *inputs, bool with_tables, hs_result *result, Status *status)
{
    Caller *caller = &own->model.caller;
    Simulation *simulation = NULL;
    Setup setup;

    bool ok = setup_evaluate(&setup, inputs, status) &&
              (simulation = simulation_new(&setup, own->model.backend, status)) != NULL;
    if (ok && !own->inputs.data_is_checked) {
        checks_warn_about_gravity(&setup.workunit.context.gravity);
        checks_warn_about_data(&setup);
        warn_of_unread_files(own);
        own->inputs.data_is_checked = true;
    }
    ok = ok && simulation_begin(simulation, status);
    while (ok && !simulation_is_done(simulation)) {
        caller->fraction = simulation_progress(simulation).fraction;
        ok = pulse_beat(caller_pulse(caller), status) && simulation_advance(simulation, status);
    }
    ok = ok && describe_run(&setup, simulation, with_tables, result, status);
    simulation_free(simulation);
    setup_free(&setup);
    return ok;
}

static bool check_count(const Nbody *own, size_t count, Status *status)
{
    return !own->parameters.are_declared || count <= own->parameters.count ||
           fail(status, "found %zu search parameters, and %s declares %zu", count, own->script.name,
                own->parameters.count);
}

static bool evaluate(hs_model *model, ModelPoint point, bool with_tables, hs_result *result, Status *status)
{
    Nbody *own = (Nbody *)model;
    RunInputs inputs = own->inputs;
    RunParameters parameters = {0};

    inputs.lua.seed = point.seed;
    inputs.binning_use = with_tables ? BINNING_WANTED : BINNING_UNUSED;
    bool ok = (with_tables || inputs.data || fail(status, "a score needs data, and this model has none")) &&
              check_count(own, point.count, status) &&
              run_parameters_resolve(&parameters, &inputs.lua, &model->shared.settings, point.count, status);
    for (size_t i = 0; ok && i < point.count; i++)
        if (!isnan(point.values[i]))
            run_parameters_assign(&parameters, i, point.values[i]);
    ok = ok && run_parameters_check(&parameters, status);
    while (ok && !simulate(own, &inputs, with_tables, result, status)) {
        ok = status->kind == ERROR_TAINTED; /* that device has been dropped, and the run begins again */
        if (ok)
            *status = (Status){0};
    }
    run_parameters_free(&parameters);
    return ok;
}

/* ---- Many runs ---- */

static bool tabulate(Points *table, const hs_model *model, const double *points, const uint32_t *seeds, Status *status)
{
    const size_t width = table->width;
    if (!seeds || width >= TABLE_MAX_COLUMNS || table->count > FIT_MAX_EVALUATIONS)
        return fail(status, "many N-body points need seeds, at most %d parameters, and at most %d rows",
                    TABLE_MAX_COLUMNS - 1, FIT_MAX_EVALUATIONS);
    if (!(table->rows = array_new(table->count, (width + 1) * sizeof(double), "points", status)))
        return false;
    for (size_t row = 0; row < table->count; row++) {
        double *to = table->rows + row * (width + 1);
        for (size_t i = 0; i < width; i++) {
            table->indices[i] = i;
            to[i] = isnan(points[row * width + i]) && i < model->parameter_count ? model->parameters[i].value
                                                                                 : points[row * width + i];
            if (!isfinite(to[i]))
                return fail(status, "parameter %zu of point %zu is not a finite number", i + 1, row + 1);
        }
        to[width] = seeds[row];
    }
    return true;
}

/* A search needs a row that the workunit accepts. Here, to have none is no failure. */
static bool score_table(Nbody *own, NbodyProblem *problem, const Points *table, double *scores, Status *status)
{
    if (nbody_problem_open(problem, &own->inputs, &own->model.shared, table, own->model.backend, status)) {
        warn_of_unread_files(own);
        return model_score_points(&own->model, &problem->problem, scores, status);
    }
    if (status->kind != ERROR_POINT)
        return false;
    log_warning("%s", status->message);
    *status = (Status){0};
    for (size_t row = 0; row < table->count; row++)
        scores[row] = NAN;
    return true;
}

static bool score_many(hs_model *model, const double *points, size_t count, size_t rows, const uint32_t *seeds,
                       double *scores, Status *status)
{
    Nbody *own = (Nbody *)model;
    Points table = {.count = rows, .width = count, .has_seeds = true};
    NbodyProblem *problem = array_new(1, sizeof *problem, "searches", status);

    const bool ok = problem && (own->inputs.data || fail(status, "a score needs data, and this model has none")) &&
                    check_count(own, count, status) && tabulate(&table, model, points, seeds, status) &&
                    score_table(own, problem, &table, scores, status);
    if (problem)
        nbody_problem_close(problem);
    free(problem);
    points_free(&table);
    return ok;
}

static bool open_problem(hs_model *model, const Words *words, ModelProblem *out, Status *status)
{
    Nbody *own = (Nbody *)model;
    NbodyOptions unused = nbody_default_options();
    if (!own->inputs.data)
        return fail(status, "a search needs data, and this model has none");
    NbodyProblem *problem = out->self = array_new(1, sizeof *problem, "searches", status);
    if (!problem || !words_parse(words, &syntax, &unused, &out->options, status) ||
        !nbody_problem_open(problem, &own->inputs, &out->options, NULL, model->backend, status))
        return false;
    warn_of_unread_files(own);
    out->problem = &problem->problem;
    out->revision = problem->revision;
    return true;
}

static void close_problem(void *self)
{
    nbody_problem_close(self);
    free(self);
}

static const ModelKind kind = {MODEL_FLAGS
                               "gravity stepping step-accuracy quiet-start rules override-seed stream-mass ",
                               sizeof(Nbody),
                               evaluate,
                               score_many,
                               open_problem,
                               close_problem,
                               close_nbody};

hs_status hs_open_nbody(hs_model **model, const hs_input *workunit, const hs_input *data, const hs_input *body_files,
                        size_t body_file_count, const char *const *options, const hs_callbacks *callbacks)
{
    return model_open(model, &kind, options, callbacks, open_nbody,
                      &(Inputs){workunit, data, body_files, body_file_count});
}

int hs_get_body_file(const hs_model *model, size_t index, hs_input *file)
{
    const BodyFiles *files = model && model->kind == &kind ? &((const Nbody *)model)->body_files : NULL;
    if (!files || !file || index >= files->count)
        return 0;
    *file = (hs_input){files->items[index].name, files->items[index].text.data, files->items[index].text.size};
    return 1;
}
