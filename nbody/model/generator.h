/* The generators of initial conditions that draw their bodies at random: a workunit's `predefinedModels`. */
#ifndef NBODY_MODEL_GENERATOR_H
#define NBODY_MODEL_GENERATOR_H

#include "common/base/array.h"
#include "common/maths/random.h"
#include "nbody/body.h"
#include "nbody/model/dwarf.h"
#include "nbody/model/work.h"
#include "nbody/rules.h"

enum { GENERATOR_MAX_KEYS = 4 };

/* A generator's arguments as the workunit gave them, neither truncated nor checked. */
typedef struct {
    double count;       /* `nbody` */
    double light_count; /* `nbody_baryon`; negative, as it must be set when absent, for half */
    Vec3 position, velocity;
    bool dark;                          /* `ignore` */
    bool quiet;                         /* a quiet start */
    double numbers[GENERATOR_MAX_KEYS]; /* in the order of the generator's keys */
    Dwarf components[2];                /* `comp1` and `comp2` */
    NUMBER_ARRAY(2) bounds;             /* `samplingBounds`; zeros when absent */
    Rules rules;
} Recipe;

typedef struct {
    const char *name, *alias;                 /* in `predefinedModels`, and as a global */
    const char *keys[GENERATOR_MAX_KEYS + 1]; /* its own required numbers, ending with NULL */
    bool takes_components, takes_light_count;
    double setup_cost, body_cost;

    /* Fills in bodies around the origin. It is called through generator_run. */
    bool (*draw)(const Recipe *recipe, Random *random, Bodies bodies, Pulse pulse, Status *status);
} Generator;

extern const Generator generators[];
extern const size_t generator_count;

/* NULL if there is none of that name. */
const Generator *generator_find(const char *name);

/* Checks the recipe and makes its bodies, which are the caller's to free. It advances `random`. */
bool generator_run(const Generator *generator, const Recipe *recipe, Random *random, Bodies *out, Pulse pulse,
                   Status *status);
double generator_cost(const Generator *generator, const Recipe *recipe);

#endif
