/* milkyway_nbody's own flags. The rest are in common/cli/shared.h. */
#ifndef NBODY_RUN_OPTIONS_H
#define NBODY_RUN_OPTIONS_H

#include "common/cli/flags.h"
#include "nbody/rules.h"

/* The ways to compare two histogram files, the first taking precedence. */
typedef enum {
    MATCH_SHAPE,
    MATCH_BETA_DISPERSION,
    MATCH_VLOS_DISPERSION,
    MATCH_DISPERSIONS,
    MATCH_AVERAGES,
    MATCH_ALL,
    MATCH_KINDS
} MatchKind;

/* The letters of the switches that add components to -s. */
#define MATCH_SWITCH_LETTERS "SVBQDUL"
enum { MATCH_SWITCHES = sizeof MATCH_SWITCH_LETTERS - 1 };

typedef struct {
    const char *workunit, *data, *columns;
    int gravity;          /* a GravityMethod, or GRAVITY_OF_WORKUNIT */
    int stepping;         /* a Stepping, or STEPPING_OF_WORKUNIT */
    double step_accuracy; /* 0 if it is not given */
    int version;          /* of --rules, counted from 1.93, or -1 */
    bool trust_lua, override_seed, quiet_start;

    const char *bodies_file, *histogram_file;
    WordPair snapshots;
    bool cartesian, lbr_cartesian;
    bool print_histogram, timing, keep_checkpoint;

    const char *catalogue, *mock_errors;
    double stream_mass; /* in solar masses; 0 if it is not given */
    WordPair mock;

    bool verify, force_error;
    const char *match[MATCH_KINDS];
    bool match_switches[MATCH_SWITCHES];

    bool viewer;
    const char *viewer_setting;
} NbodyOptions;

NbodyOptions nbody_default_options(void);

/* Unstated without --rules. */
Rules nbody_option_rules(const NbodyOptions *options);

extern const FlagTopic nbody_topics[];
extern const FlagLetter nbody_letters[], nbody_match_letters[];

#endif
