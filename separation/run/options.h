/* The flags that are separation's own. */
#ifndef SEPARATION_RUN_OPTIONS_H
#define SEPARATION_RUN_OPTIONS_H

#include "common/cli/shared.h"
#include "separation/quadrature/integrator.h"

/* The stock client's instruction sets, narrowest first. */
enum { FORCE_X87, FORCE_SSE2, FORCE_SSE3, FORCE_SSE41, FORCE_AVX, FORCE_COUNT };

typedef struct {
    const char *parameter_file, *star_file, *columns;
    const char *labels; /* NULL or empty for none */
    bool modfit, broken, drop_outside, likelihood_text;
    bool is_quiet; /* a script prints nothing; no flag sets it */
    Quadrature quadrature;
    WordPair mock;
    bool no_intrinsics, force[FORCE_COUNT];
} Options;

Options options_defaults(void);
Syntax options_syntax(void);

/* Turns the --force flags into an instruction set. */
bool options_configure(void *options, SharedOptions *shared, Status *status);

#endif
