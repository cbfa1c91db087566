#include "nbody/run/options.h"

#include "nbody/simulation/setup.h"

#define AT(member) offsetof(NbodyOptions, member)

/* clang-format off */
static const Flag input_flags[] = {
    {"input-file", 'f', FLAG_FILE, AT(workunit), "FILE", "the Lua workunit", 0, 0},
    {"histogram-file", 'h', FLAG_FILE, AT(data), "FILE", "the observed histogram; asks for a likelihood", 0, 0},
    {"columns", 0, FLAG_WORD, AT(columns), "NAME=COLUMN,...",
     "which columns of body files, catalogues and the -h file hold what, by label or by number from 1", 0, 0},
    {"gravity", 0, FLAG_CHOICE, AT(gravity), "reference|fast",
     "how self-gravity is summed (default: the workunit's choice, else reference)", 0, 0},
    {"stepping", 0, FLAG_CHOICE, AT(stepping), "fixed|adaptive",
     "adaptive sums self-gravity only as often as it needs (default: the workunit's choice, else fixed)", 0, 0},
    {"step-accuracy", 0, FLAG_REAL, AT(step_accuracy), "ETA",
     "for adaptive stepping; smaller is more accurate (default: the workunit's choice, else 0.5)",
     LEAST_STEP_ACCURACY, MOST_STEP_ACCURACY},
    {"quiet-start", 0, FLAG_SWITCH, AT(quiet_start), NULL,
     "draw the bodies in mirrored pairs, so that the result depends far less on the seed", 0, 0},
    {"rules", 0, FLAG_CHOICE, AT(version), "1.93|1.94|1.95|1.96|1.97",
     "follow this version of the stock client, whatever the workunit says", 0, 0},
    {"override-seed", 0, FLAG_SWITCH, AT(override_seed), NULL,
     "let the workunit's assignments to argSeed have no effect", 0, 0},
    {"verify-file", 'v', FLAG_SWITCH, AT(verify), NULL, "check the workunit, list its settings, and stop", 0, 0},
    {"force-error", 0, FLAG_SWITCH, AT(force_error), NULL,
     "print the errors of the initial bodies' self-gravity against direct summation, and stop", 0, 0},
    {"lua-debug-libraries", 'a', FLAG_SWITCH, AT(trust_lua), NULL,
     "trust the workunit with files, processes and all of Lua's libraries", 0, 0},
    {0},
};

static const Flag output_flags[] = {
    {"output-file", 'o', FLAG_FILE, AT(bodies_file), "FILE",
     "write the bodies; a name that ends in .ecsv gives a table with units", 0, 0},
    {"output-cartesian", 'x', FLAG_SWITCH, AT(cartesian), NULL,
     "write bodies as clients before 1.93 did: x y z, velocity and mass", 0, 0},
    {"output-lbrcartesian", 'b', FLAG_SWITCH, AT(lbr_cartesian), NULL, "likewise, with l b r and v_los too", 0, 0},
    {"histoout-file", 'z', FLAG_FILE, AT(histogram_file), "FILE",
     "write the model's histogram, likewise; an empty name means stderr", 0, 0},
    {"print-histogram", 'm', FLAG_SWITCH, AT(print_histogram), NULL, "print the final histogram on stderr", 0, 0},
    {"snapshots", 0, FLAG_PAIR, AT(snapshots), "N DIR",
     "write N evenly spaced states into DIR; as ECSV if DIR or the -o file ends in .ecsv", 0, 0},
    {"timing", 't', FLAG_SWITCH, AT(timing), NULL, "print the seconds spent moving the bodies", 0, 0},
    {"no-clean-checkpoint", 0, FLAG_SWITCH, AT(keep_checkpoint), NULL, "keep the final checkpoint", 0, 0},
    {"visualizer", 'u', FLAG_SWITCH, AT(viewer), NULL, "ignored: see --report", 0, 0},
    {"visualizer-args", 0, FLAG_WORD, AT(viewer_setting), "TEXT", "ignored", 0, 0},
    {"visualizer-bin", 0, FLAG_WORD, AT(viewer_setting), "PATH", "ignored", 0, 0},
    {0},
};

static const Flag catalogue_flags[] = {
    {"bin-stars", 0, FLAG_FILE, AT(catalogue), "CATALOGUE",
     "make the data histogram -z from a text or FITS table of stars in ICRS, and stop", 0, 0},
    {"stream-mass", 0, FLAG_REAL, AT(stream_mass), "MSUN", "the mass that all the catalogue's stars stand for", 1e-9, 1e15},
    {"mock-stars", 0, FLAG_PAIR, AT(mock), "N FILE", "draw a catalogue of N stars, or all, with errors from the run", 0, 0},
    {"mock-errors", 0, FLAG_WORD, AT(mock_errors), "NAME=X,...",
     "none, or any of distance (a share, default 0.05), pm (mas/yr, 0.1) and rv (km/s, 2)", 0, 0},
    {0},
};

static const Flag match_flags[] = {
    {"match-histogram", 's', FLAG_FILE, AT(match[MATCH_SHAPE]), "FILE", "by shape and mass", 0, 0},
    {"match-histogram-betadisp", 'S', FLAG_FILE, AT(match[MATCH_BETA_DISPERSION]), "FILE",
     "by those and the dispersion in beta", 0, 0},
    {"match-histogram-veldisp", 'V', FLAG_FILE, AT(match[MATCH_VLOS_DISPERSION]), "FILE",
     "by those and the dispersion in velocity", 0, 0},
    {"match-histogram-betaveldisp", 'D', FLAG_FILE, AT(match[MATCH_DISPERSIONS]), "FILE",
     "by those and both dispersions", 0, 0},
    {"match-histogram-betavlosdist", 'Q', FLAG_FILE, AT(match[MATCH_AVERAGES]), "FILE",
     "by those and the mean beta, velocity and distance", 0, 0},
    {"match-histogram-all", 'A', FLAG_FILE, AT(match[MATCH_ALL]), "FILE", "by everything, proper motions too", 0, 0},
    {0},
};

/* In the order of MATCH_SWITCH_LETTERS. */
static const Flag match_switches[] = {
    {"match-betadisp", 0, FLAG_SWITCH, AT(match_switches[0]), NULL, "or -S: the dispersion in beta", 0, 0},
    {"match-veldisp", 0, FLAG_SWITCH, AT(match_switches[1]), NULL, "or -V: the dispersion in velocity", 0, 0},
    {"match-betaavg", 'B', FLAG_SWITCH, AT(match_switches[2]), NULL, "the mean beta", 0, 0},
    {"match-vlos", 0, FLAG_SWITCH, AT(match_switches[3]), NULL, "or -Q: the mean velocity", 0, 0},
    {"match-dist", 0, FLAG_SWITCH, AT(match_switches[4]), NULL, "or -D: the mean distance", 0, 0},
    {"match-pm", 'U', FLAG_SWITCH, AT(match_switches[5]), NULL, "both proper motions", 0, 0},
    {"match-momentum", 'L', FLAG_SWITCH, AT(match_switches[6]), NULL, "the angular momentum", 0, 0},
    {0},
};

const FlagLetter nbody_match_letters[] = {
    {'S', "match-betadisp"}, {'V', "match-veldisp"}, {'Q', "match-vlos"}, {'D', "match-dist"}, {0},
};

const FlagTopic nbody_topics[] = {
    {"Workunit", input_flags},
    {"Output", output_flags},
    {"Catalogues of stars", catalogue_flags},
    {"Scoring a histogram file against -h, with no simulation", match_flags},
    {"Switches that add to -s", match_switches},
    {0},
};

const FlagLetter nbody_letters[] = {
    {'e', "seed"},
    {'n', "nthreads"},
    {'c', "checkpoint"},
    {'w', "checkpoint-interval"},
    {'i', "ignore-checkpoint"},
    {'k', "gpu-disable-checkpointing"},
    {'d', "device"},
    {'r', "non-responsive"},
    {'P', "progress"},
    {'g', "debug-boinc"},
    {0},
};
/* clang-format on */

NbodyOptions nbody_default_options(void)
{
    return (NbodyOptions){.gravity = GRAVITY_OF_WORKUNIT, .stepping = STEPPING_OF_WORKUNIT, .version = -1};
}

Rules nbody_option_rules(const NbodyOptions *options)
{
    return options->version < 0 ? RULES_UNSTATED : rules_of_version(RULES_1_93 + options->version);
}
