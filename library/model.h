/* What the two kinds of model have in common. Each kind's own struct starts with an hs_model. */
#ifndef LIBRARY_MODEL_H
#define LIBRARY_MODEL_H

#include "common/fit/search.h"
#include "common/text/text.h"
#include "library/call.h"
#include "library/options.h"
#include "library/result.h"

typedef struct {
    const double *values;
    size_t count;
    uint32_t seed;
} ModelPoint;

/* A model's problem for one search. */
typedef struct {
    void *self; /* NULL until it needs closing */
    const FitProblem *problem;
    unsigned revision;
    SharedOptions options;
} ModelProblem;

typedef struct {
    const char *flags; /* that its options may have */
    size_t size;       /* of its struct */
    bool (*evaluate)(hs_model *model, ModelPoint point, bool with_tables, hs_result *result, Status *status);
    bool (*score_many)(hs_model *model, const double *points, size_t count, size_t rows, const uint32_t *seeds,
                       double *scores, Status *status);

    /* The words are the search's and then the model's. */
    bool (*open_problem)(hs_model *model, const Words *words, ModelProblem *problem, Status *status);
    void (*close_problem)(void *self);
    void (*close)(hs_model *model);
} ModelKind;

struct hs_model {
    const ModelKind *kind;
    Caller caller;
    Words words;
    SharedOptions shared;
    Backend *backend;

    const FitParameter *parameters; /* these three are the kind's */
    size_t parameter_count;
    double nats;
};

/* Makes a model, and has `open` read its inputs. That must parse the words, and call model_open_backend. */
hs_status model_open(hs_model **out, const ModelKind *kind, const char *const *options, const hs_callbacks *callbacks,
                     bool (*open)(hs_model *model, const void *inputs, Status *status), const void *inputs);
bool model_open_backend(hs_model *model, Status *status);

bool model_load(Text *text, const hs_input *input, uint64_t limit, Status *status);

/* Has the problem's search scored on this machine, with nothing kept but the scores, in the order of its points. */
bool model_score_points(hs_model *model, const FitProblem *problem, double *scores, Status *status);

#endif
