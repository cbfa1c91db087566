#include "library/model.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/maths/maths.h"

static void release(hs_model *model)
{
    model->kind->close(model);
    backend_close(model->backend);
    words_free(&model->words);
    caller_free(&model->caller);
    free(model);
}

hs_status model_open(hs_model **out, const ModelKind *kind, const char *const *options, const hs_callbacks *callbacks,
                     bool (*open)(hs_model *model, const void *inputs, Status *status), const void *inputs)
{
    Status status = {0};
    Call call;

    if (!out)
        return call_refuse("there is no place for the model");
    hs_model *model = array_new(1, kind->size, "models", &status);
    bool ok = model && caller_init(&model->caller, callbacks, &status);
    call_enter(&call, ok ? &model->caller : NULL);
    call.status = status;
    ok = ok && maths_check(&call.status) && words_add(&model->words, options, kind->flags, &call.status);
    if (model)
        model->kind = kind;
    ok = ok && open(model, inputs, &call.status);
    if (model && !ok)
        release(model);
    *out = ok ? model : NULL;
    return call_leave(&call, ok);
}

bool model_open_backend(hs_model *model, Status *status)
{
    return (model->backend = backend_open(&model->shared.backend, status)) != NULL;
}

void hs_close(hs_model *model)
{
    Call call;
    if (!model)
        return;
    call_enter(&call, NULL);
    release(model);
    call_leave(&call, true);
}

bool model_load(Text *text, const hs_input *input, uint64_t limit, Status *status)
{
    if (!input || !input->name)
        return fail(status, "an input is missing, or has no name");
    return input->bytes ? text_from_bytes(text, input->name, input->bytes, input->size, limit, status)
                        : text_load(text, input->name, limit, status);
}

int hs_get_parameter(const hs_model *model, size_t index, hs_parameter *parameter)
{
    if (!model || !parameter || index >= model->parameter_count)
        return 0;
    const FitParameter *own = &model->parameters[index];
    *parameter = (hs_parameter){own->name, own->unit, own->value, own->least, own->most, own->is_log};
    return 1;
}

double hs_log_likelihood_scale(const hs_model *model)
{
    return model ? model->nats : 0;
}

/* NaN stands for the model's own value. */
static bool check_finite(const double *values, size_t count, Status *status)
{
    for (size_t i = 0; i < count; i++)
        if (isinf(values[i]))
            return fail(status, "found %g as a search parameter, expected a finite number", values[i]);
    return true;
}

static hs_status evaluate(hs_model *model, ModelPoint point, bool with_tables, hs_result **out)
{
    Call call;
    if (!model || !out || (!point.values && point.count > 0))
        return call_refuse("the model, the point or the place for the result is NULL");
    call_enter(&call, &model->caller);
    hs_result *result = check_finite(point.values, point.count, &call.status) ? answer_new(&call.status) : NULL;
    const bool ok = result && model->kind->evaluate(model, point, with_tables, result, &call.status);
    return call_leave(&call, answer_deliver(result, ok, out));
}

hs_status hs_score(hs_model *model, const double *point, size_t count, uint32_t seed, hs_result **result)
{
    return evaluate(model, (ModelPoint){point, count, seed}, false, result);
}

hs_status hs_run(hs_model *model, const double *point, size_t count, uint32_t seed, hs_result **result)
{
    return evaluate(model, (ModelPoint){point, count, seed}, true, result);
}

hs_status hs_score_many(hs_model *model, const double *points, size_t count, size_t rows, const uint32_t *seeds,
                        double *scores)
{
    Call call;
    if (!model || (rows > 0 && (!scores || (!points && count > 0))))
        return call_refuse("the model, the points or the place for the scores is NULL");
    call_enter(&call, &model->caller);
    const bool ok = check_finite(points, count * rows, &call.status) &&
                    (rows == 0 || model->kind->score_many(model, points, count, rows, seeds, scores, &call.status));
    return call_leave(&call, ok);
}
