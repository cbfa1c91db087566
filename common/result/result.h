/* What a run found: the tags that a server reads, and what is needed to compare two hosts' runs. */
#ifndef COMMON_RESULT_RESULT_H
#define COMMON_RESULT_RESULT_H

#include <stdio.h>

#include "common/base/status.h"
#include "common/maths/digest.h"

typedef enum {
    TAG_TIGHT,  /* <name>%.15f</name> */
    TAG_SPACED, /* <name> %.15f </name> */
    TAG_LIST,   /* <name>  %.15f  %.15f </name> */
    TAG_COUNT,  /* <name> %.0f </name>; it describes the input, so validation passes over it */
    TAG_EXACT,  /* <name> %.17g %.17g </name> */
} TagStyle;

typedef struct {
    char name[64];
    TagStyle style;
    double *values;
    size_t count;
} Tag;

/* The state at a fixed point of the run, such as "step 100" or "set 2". */
typedef struct {
    char label[64];
    Digest state;
} Milestone;

/* Start one as `Result result = {0}`. A job adds tags and milestones, and sets the digests; the driver does the rest.
 */
typedef struct {
    Tag *tags;
    size_t tag_count, tag_capacity;
    Milestone *milestones;
    size_t milestone_count, milestone_capacity;
    Digest inputs; /* all that decides the result, the seed included */
    Digest state;  /* all that was computed, to the bit */
    bool has_seed;
    uint32_t seed;

    bool scores_only; /* it was read from printed tags, which have 15 decimals and nothing else */
    char program[64], version[64], backend[256];
    unsigned physics_revision;
    unsigned resumed_from_revision; /* the earlier one that the run began under, or 0 */
    double setup_seconds, run_seconds, cpu_seconds;
} Result;

bool result_add_tag(Result *result, const char *name, TagStyle style, const double *values, size_t count,
                    Status *status);
bool result_add_milestone(Result *result, const char *label, Digest state, Status *status);
void result_print_tags(const Result *result, FILE *file);
void result_free(Result *result);

#endif
