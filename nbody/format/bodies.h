/* Files of bodies. */
#ifndef NBODY_FORMAT_BODIES_H
#define NBODY_FORMAT_BODIES_H

#include "common/text/columns.h"
#include "common/text/ecsv.h"
#include "nbody/body.h"
#include "nbody/score/observe.h"
#include "nbody/units.h"

extern const TableColumns bodies_columns;

/* Reads manual bodies, or any of our own body outputs. Load the text with TEXT_LIMIT_TABLE. `choices` is the text of
 * --columns, or NULL. */
bool bodies_parse(Bodies *out, const Text *text, const char *choices, Rules rules, Status *status);

/* What -x and -b ask for: the columns and first lines of the stock clients before 1.93. They outrank `simple`. */
typedef enum { FORMER_NONE, FORMER_CARTESIAN, FORMER_LBR_CARTESIAN } FormerLayout;

typedef struct {
    bool simple;      /* `SimpleOutput` */
    bool lambda_beta; /* `OutputLB` */
    FormerLayout former;
    bool has_milky_way; /* the potential is a built-in one */
    bool tagged;        /* under a BOINC client */
    bool ecsv;          /* see ecsv_wanted */
    bool has_lmc;
    Vec3 lmc_position, lmc_velocity;
    Sun sun;
    const HistogramParams *params; /* NULL leaves Lambda and Beta out; the caller warns */
    double time;                   /* of the state, in Gyr; for ECSV */
    Provenance provenance;         /* for ECSV */
} BodiesOutput;

/* Whether it is to have Lambda and Beta, which need `params`. */
bool bodies_need_frame(const BodiesOutput *output);

enum { BODY_OUTPUT_COLUMNS = 23 };

/* The columns of one output. */
typedef struct {
    EcsvColumn columns[BODY_OUTPUT_COLUMNS];
    size_t offsets[BODY_OUTPUT_COLUMNS];
    size_t count;
    bool is_observed, has_icrs; /* it has some that only `observe` gives, or only `astrometry_of` */
    Observer observer;
} BodiesLayout;

BodiesLayout bodies_layout(const BodiesOutput *output);
void bodies_row(const BodiesLayout *layout, const Body *body, double *values);

/* Write errors are left in the stream, for whoever closes it. */
void bodies_write(FILE *file, const Bodies *bodies, const BodiesOutput *output);

#endif
