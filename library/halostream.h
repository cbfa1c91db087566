/* Halostream's C library: the scores, runs and searches of milkyway_nbody and milkyway_separation, with the same bits.
 *
 * It never prints, exits, installs a signal handler or writes a file, and it leaves the floating-point environment as
 * it found it. An OpenCL driver may do some of those things once it is loaded; the option --backend=simd loads none.
 *
 * One thread at a time may use a model, together with its searches. Separate models work on separate threads.
 * Results belong to no model, and any number of threads may read them. */
#ifndef HALOSTREAM_H
#define HALOSTREAM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#pragma GCC visibility push(default)
#endif

typedef struct hs_model hs_model;
typedef struct hs_result hs_result;
typedef struct hs_search hs_search;

typedef enum {
    HS_OK,
    HS_ERROR_INPUT,  /* an argument, an option or a file is wrong */
    HS_ERROR_POINT,  /* the workunit fails with these parameters, though others may work */
    HS_ERROR_HOST,   /* memory, threads or files gave out */
    HS_ERROR_DEVICE, /* an OpenCL device that was named outright has failed */
    HS_CANCELLED     /* the progress callback asked for that; every handle is still usable */
} hs_status;

const char *hs_version(void);

/* The message of this thread's last failure. */
const char *hs_last_error(void);

/* ---- Models ---- */

/* A text file, perhaps gzipped, or its contents. If `bytes` is NULL, the file `name` is read; otherwise `name` is for
 * messages. */
typedef struct {
    const char *name;
    const void *bytes;
    size_t size;
} hs_input;

/* Either may be NULL. They run in the C locale with the default rounding, and must not use the same model. */
typedef struct {
    /* Notes and warnings. Any of the library's threads may call it, but only one at a time. */
    void (*message)(void *user, int is_warning, const char *text);

    /* Called about twenty times a second during long work, on the caller's thread. Other than 0 cancels the call. */
    int (*progress)(void *user, double fraction);

    void *user;
} hs_callbacks;

/* `options` is NULL, or ends with NULL. They are the programs' own long flags for methods, back ends and --set, such as
 * "--gravity=fast", and then any search parameters. All arguments are copied, and `callbacks` may be NULL.
 *
 * `data` is a histogram, a catalogue of stars as text, or NULL. A body file that is not among `body_files`, by the name
 * that the workunit gives it, is read from disk. */
hs_status hs_open_nbody(hs_model **model, const hs_input *workunit, const hs_input *data, const hs_input *body_files,
                        size_t body_file_count, const char *const *options, const hs_callbacks *callbacks);
hs_status hs_open_stripe(hs_model **model, const hs_input *parameters, const hs_input *stars,
                         const char *const *options, const hs_callbacks *callbacks);

/* Close its searches first. Like the other functions that release something, it accepts NULL. */
void hs_close(hs_model *model);

/* The strings are the model's. */
typedef struct {
    const char *name, *unit; /* as astropy spells it, or empty */
    double value;            /* NaN if it has none */
    double min, max;         /* equal if it has no range */
    int is_log;
} hs_parameter;

/* Each fills in item `index`, from 0, and returns 1; or returns 0 past the last. The second gives the body files that
 * have been read so far, so that a copy of the model can do without the disk. */
int hs_get_parameter(const hs_model *model, size_t index, hs_parameter *parameter);
int hs_get_body_file(const hs_model *model, size_t index, hs_input *file);

/* What turns a stripe's score into the natural logarithm of its likelihood. It is 0 for N-body, whose score is none. */
double hs_log_likelihood_scale(const hs_model *model);

/* ---- Scores and runs ---- */

/* A point gives the first `count` parameters. The rest, and any that is NaN, stay the model's.
 *
 * The result has the program's tags, such as search_likelihood. A stripe ignores the seed. */
hs_status hs_score(hs_model *model, const double *point, size_t count, uint32_t seed, hs_result **result);

/* For N-body, the result also has the table "bodies", and "histogram" if the workunit makes one. It needs no data. */
hs_status hs_run(hs_model *model, const double *point, size_t count, uint32_t seed, hs_result **result);

/* The total scores of `rows` points, one after another in `points`, with all cores busy. A point that has no score gets
 * NaN. `seeds` may be NULL for a stripe. */
hs_status hs_score_many(hs_model *model, const double *points, size_t count, size_t rows, const uint32_t *seeds,
                        double *scores);

/* ---- Results. All that these functions give is the result's. ---- */

typedef struct {
    const char *name, *unit;
    const double *values;
    size_t count;
    int is_whole;
} hs_array;

/* `table` names a table, whose arrays are its columns; or is "tags"; or is "histogram_keys", for the lines above a
 * histogram's rows. The first goes by place, as hs_get_parameter does, and the second returns 0 if there is no such
 * array. */
int hs_get_array(const hs_result *result, const char *table, size_t index, hs_array *array);
int hs_find_array(const hs_result *result, const char *table, const char *name, hs_array *array);

/* What the program would print of a search; otherwise empty. */
const char *hs_result_text(const hs_result *result);
void hs_result_free(hs_result *result);

/* ---- Searches. However one is evaluated, stopped or resumed, it ends on the same bits. ---- */

/* `options` are from --fit, --vary, --fit-evaluations, --scan, --ensemble and --jobs. `saved` is NULL, or came from
 * hs_search_save for the same model, options and seed. */
hs_status hs_search_open(hs_search **search, hs_model *model, const char *const *options, uint32_t seed,
                         const void *saved, size_t saved_size);
void hs_search_close(hs_search *search);

typedef struct {
    size_t point_size, answer_size; /* in doubles. An answer's first is the score */
    unsigned revision;              /* of the physics */
    uint64_t identity;              /* of the model and the options. Searches can share work if these two agree */
    size_t evaluations;             /* so far */
    double fraction;
    int is_done;
} hs_search_state;

void hs_get_search_state(hs_search *search, hs_search_state *state);

/* Evaluates on this machine, until the search is done or for about that many seconds. */
hs_status hs_search_run(hs_search *search, double seconds);

/* Gives up to `most` points that can be evaluated at once, and their seeds. `*count` is 0 once it is done. */
hs_status hs_search_ask(hs_search *search, size_t most, double *points, uint32_t *seeds, size_t *count);

/* Any search with the same identity can answer for another, and is not changed by that. */
hs_status hs_search_evaluate(hs_search *search, const double *point, uint32_t seed, double *answer);

/* Answers the point with that index in the last ask. They may come in any order. */
hs_status hs_search_tell(hs_search *search, size_t index, const double *answer);

/* The bytes last until the next call on the search. */
hs_status hs_search_save(hs_search *search, const void **bytes, size_t *size);

/* Once it is done: the tags that start with fit_ or ensemble_, the tables "varied" (each parameter's index),
 * "evaluations" and perhaps "samples", and its warnings as messages. */
hs_status hs_search_result(hs_search *search, hs_result **result);

#if defined(__GNUC__)
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
