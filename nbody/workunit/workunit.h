/* Turns a Lua workunit into a plain description of a run. No Lua state outlives a call, bar a Lua potential's.
 * A failure of the script is one of the point; the pulse's and the host's come back as they are. */
#ifndef NBODY_WORKUNIT_WORKUNIT_H
#define NBODY_WORKUNIT_WORKUNIT_H

#include "common/fit/parameter.h"
#include "common/lua/options.h"
#include "common/maths/digest.h"
#include "common/text/text.h"
#include <stdatomic.h>

#include "nbody/body.h"
#include "nbody/field/host_field.h"
#include "nbody/model/orbit_memo.h"
#include "nbody/score/scorer.h"
#include "nbody/workunit/context.h"

/* Body files as they were first read, so that every evaluation of a run sees the same bodies. Start with zeros. */
typedef struct {
    struct BodyFile {
        char *name; /* as the script gave it */
        Text text;
        atomic_bool is_read; /* by the script, which several threads may be running */
    } * items;
    size_t count, capacity;
    const char *columns; /* the text of --columns, or NULL */
} BodyFiles;

/* Takes the text over, even if it fails. */
bool body_files_add(BodyFiles *files, const char *name, Text text, Status *status);
void body_files_free(BodyFiles *files);

enum { MAX_DECLARED = 60 };

/* What declareParameters was told. A value is the default, or NaN without one. */
typedef struct {
    FitParameter items[MAX_DECLARED];
    size_t count;
} Declarations;

typedef struct {
    const Text *script; /* its name is taken for its path: body files may lie beside it */
    const char *const *parameters;
    size_t parameter_count;
    uint32_t seed;
    bool override_seed;     /* assignments to argSeed have no effect */
    bool quiet_start;       /* every generator makes one, whatever the script says */
    Rules rules;            /* unless unstated, they outrank all that the script says of its version */
    SandboxOptions sandbox; /* set `quiet` to evaluate again without prints, files and warnings */

    bool on_grid; /* a BOINC client started us */

    /* Optional: the path behind a BOINC logical name, which stays the callee's. NULL on failure. */
    const char *(*resolve)(void *context, const char *name, Status *status);

    /* Optional: may refuse a file that is about to be read, or written. */
    bool (*check_input)(void *context, const char *path, Status *status);
    bool (*check_output)(void *context, const char *path, Status *status);
    void *resolve_context; /* for all three */

    BodyFiles *body_files;      /* without it, a script can read none */
    OrbitMemo *orbit_memo;      /* optional */
    Declarations *declarations; /* workunit_declarations' own */
} WorkunitInput;

/* Opens a field for that many workers (pool_threads). It keeps nothing of `input`. */
typedef bool HostFieldOpener(HostField *field, const WorkunitInput *input, unsigned workers, Status *status);

typedef struct {
    Context context;
    Field *field;                     /* NULL unless makePotential gave a Potential, which is `field->potential` */
    const Component *reported_bar;    /* the part of that whose timing a histogram's header gives, or NULL */
    HostFieldOpener *open_host_field; /* NULL unless it gave a function */
    Bodies bodies;                    /* at least one; a caller may take them, leaving zeros */
    LmcTrack track;                   /* only with `context.lmc` */
    Digest files;                     /* of the body files that it read */
    bool has_noisy_start;             /* a generator has made no quiet start */
} Workunit;

/* Runs the script, quietly, as far as its call of declareParameters. There are none if it has no such call. */
bool workunit_declarations(Declarations *out, const WorkunitInput *input, Status *status);

/* Runs the script, makeContext, makePotential and makeBodies. On failure `out` is zeroed. */
bool workunit_evaluate(Workunit *out, const WorkunitInput *input, Status *status);
void workunit_free(Workunit *workunit);

/* The input for the run's later Lua states, in which its rules hold from the start. */
WorkunitInput workunit_later_input(const Workunit *workunit, const WorkunitInput *input);

typedef struct {
    HistogramParams params; /* checked */
    ScoreTargets targets;
    ShapeMethod method;
} WorkunitHistogram;

/* Runs the script again, quietly and in a fresh state, and then makeHistogram. */
bool workunit_histogram(WorkunitHistogram *out, const WorkunitInput *input, Status *status);

/* Sets the grid, the settings and the targets, from makeContext and makeHistogram alone. */
bool workunit_scoring(ScorerSetup *out, const WorkunitInput *input, Status *status);

/* A line for each part of the external field. */
void workunit_describe_potential(const Workunit *workunit, char text[POTENTIAL_TEXT_SIZE]);

/* The settings, for --verify-file. `histogram` may be NULL. */
void workunit_list(FILE *file, const Workunit *workunit, const WorkunitHistogram *histogram);

#endif
