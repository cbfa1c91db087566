#include "common/cli/shared.h"

#include <float.h>
#include <limits.h>

#define AT(member) offsetof(SharedOptions, member)
#define POLITENESS(member) AT(backend.device.politeness.member)

/* clang-format off */
static const Flag parameter_flags[] = {
    {"np", 0, FLAG_IGNORED, 0, "N", "the number of search parameters", 0, 0},
    {"p", 'p', FLAG_IGNORED, 0, NULL, "the parameters follow; after N of them, options may follow again", 0, 0},
    {"set", 0, FLAG_LIST, AT(settings), "NAME=V", "give one parameter a value, by its name or number", 0, 0},
    {"seed", 0, FLAG_SEED, AT(seed), "N", "seed for random numbers, modulo 2^32 (default: a new one each run)", 0, 0},
    {"lua-budget", 0, FLAG_REAL, AT(lua_budget), "FACTOR", "multiply the limits on a Lua script's work and memory",
     1e-6, 1e9},
    {0},
};

static const Flag result_flags[] = {
    {"result", 0, FLAG_FILE, AT(result), "FILE", "write the scores, digests and timings as JSON", 0, 0},
    {"validate", 0, FLAG_FILE, AT(validate), "REFERENCE",
     "run, then compare with a result file or a log that holds tags; status 20 if they differ", 0, 0},
    {"compare", 0, FLAG_PAIR, AT(compare), "A B", "compare two such files without running", 0, 0},
    {"tolerance", 0, FLAG_REAL, AT(tolerance), "X", "compare the scores alone, and let each differ by X", 0, DBL_MAX},
    {"report", 0, FLAG_FILE, AT(report), "FILE.html", "write a page with pictures of the run", 0, 0},
    {"progress", 0, FLAG_SWITCH, AT(progress), NULL, "show progress and the time left on stdout", 0, 0},
    {"estimate", 0, FLAG_SWITCH, AT(estimate), NULL,
     "print the steps, operations, memory and disk that the run would take, and stop", 0, 0},
    {0},
};

static const Flag fit_flags[] = {
    {"fit", 0, FLAG_CHOICE, AT(fit.method), "local|global|posterior",
     "refine the search parameters, or first search all of their ranges; for N-body, posterior gives errors too", 0, 0},
    {"vary", 0, FLAG_LIST, AT(fit.vary), "NAME[=MIN:MAX[:log]]",
     "fit that parameter, by name or number, within its own range or this one; give it once for each, or say all", 0, 0},
    {"fit-evaluations", 0, FLAG_INTEGER, AT(fit.evaluations), "N", "end the search after N evaluations",
     1, FIT_MAX_EVALUATIONS},
    {"scan", 0, FLAG_LIST, AT(fit.scan), "NAME=MIN:MAX:STEPS[:log]",
     "score STEPS evenly spaced values of that parameter; twice for a surface", 0, 0},
    {"ensemble", 0, FLAG_INTEGER, AT(fit.ensemble), "N", "N-body: the score's mean and scatter over N seeds",
     2, FIT_MAX_EVALUATIONS},
    {"points", 0, FLAG_FILE, AT(fit.points), "TABLE",
     "score each row of a table, whose columns are search parameters and perhaps seed", 0, 0},
    {"jobs", 0, FLAG_INTEGER, AT(fit.jobs), "N",
     "make up to N evaluations at once, if memory allows (default: as many as keep the threads busy)",
     1, POOL_MAX_THREADS},
    {"fit-log", 0, FLAG_FILE, AT(fit.log), "FILE",
     "the ECSV table of all evaluations (default: fit-log.ecsv); an empty name for none", 0, 0},
    {"fit-output", 0, FLAG_FILE, AT(fit.output), "FILE", "write the best parameters for a later run to read", 0, 0},
    {"fit-samples", 0, FLAG_FILE, AT(fit.samples), "FILE.ecsv", "write samples of the posterior", 0, 0},
    {0},
};

static const Flag checkpoint_flags[] = {
    {"checkpoint", 0, FLAG_FILE, AT(checkpoint), "FILE", "the checkpoint's name", 0, 0},
    {"checkpoint-interval", 0, FLAG_INTEGER, AT(checkpoint_interval), "SECONDS",
     "time between checkpoints (default 900, or 10 in a fit); -1 for none at all", INT_MIN, INT_MAX},
    {"checkpoint-every", 0, FLAG_INTEGER, AT(checkpoint_every), "N",
     "also write one after every N pieces of work (an N-body step is one)", 1, INT_MAX},
    {"stop-after", 0, FLAG_INTEGER, AT(stop_after), "N",
     "write one and stop, with status 21, after N pieces of work", 1, INT_MAX},
    {"ignore-checkpoint", 0, FLAG_SWITCH, AT(ignore_checkpoint), NULL, "start afresh even if there is one", 0, 0},
    {"gpu-disable-checkpointing", 0, FLAG_SWITCH, AT(no_gpu_checkpoints), NULL,
     "write none while running on an OpenCL device", 0, 0},
    {"describe-checkpoint", 0, FLAG_FILE, AT(describe_checkpoint), "FILE", "check one, list its fields, and stop",
     0, 0},
    {0},
};

static const Flag backend_flags[] = {
    {"backend", 0, FLAG_WORD, AT(backend_name), "auto|scalar|simd|opencl",
     "where to compute; all give the same bits (default: auto, the fastest)", 0, 0},
    {"nthreads", 0, FLAG_INTEGER, AT(backend.threads), "N",
     "threads (default: what BOINC assigns, else one for each processor)", 0, POOL_MAX_THREADS},
    {"isa", 0, FLAG_WORD, AT(isa), "scalar|avx2|avx512|neon", "instruction set (default: the widest)", 0, 0},
    {"disable-opencl", 0, FLAG_SWITCH, AT(backend.cpu_only), NULL, "use the CPU", 0, 0},
    {"force-no-opencl", 0, FLAG_SWITCH, AT(backend.cpu_only), NULL, "the same", 0, 0},
    {"process-priority", 0, FLAG_INTEGER, AT(priority), "N", "0 (idle) to 4 (high)", INT_MIN, INT_MAX},
    {0},
};

static const Flag device_flags[] = {
    {"device", 0, FLAG_INTEGER, AT(backend.choice.device), "N", "the device, from 0; see --list-devices",
     DEVICE_ANY, INT_MAX},
    {"platform", 0, FLAG_INTEGER, AT(backend.choice.platform), "N", "the platform, from 0", DEVICE_ANY, INT_MAX},
    {"platform-vendor", 0, FLAG_WORD, AT(backend.choice.vendor), "NAME", "the platform, by its vendor", 0, 0},
    {"gpu-target-frequency", 0, FLAG_REAL, POLITENESS(target_frequency), "HZ",
     "keep launches short enough for the display to redraw this often (default 60)", -DBL_MAX, DBL_MAX},
    {"non-responsive", 0, FLAG_SWITCH, POLITENESS(non_responsive), NULL, "lift that limit", 0, 0},
    {"gpu-duty", 0, FLAG_REAL, POLITENESS(duty_percent), "PERCENT", "let the device rest for the rest of the time",
     1, 100},
    {"gpu-polling-mode", 0, FLAG_INTEGER, POLITENESS(polling_mode), "N",
     "how to wait: -2 automatic, -1 block, 0 sleep and then block, else poll every N ms", INT_MIN, INT_MAX},
    {"gpu-wait-factor", 0, FLAG_REAL, POLITENESS(wait_factor), "X",
     "the part of a launch's expected time to sleep through (default 0.75)", -DBL_MAX, DBL_MAX},
    {"force-no-il-kernel", 0, FLAG_SWITCH, AT(backend.device.portable_only), NULL, "use only the portable kernels",
     0, 0},
    {"gpu-timeout", 0, FLAG_REAL, AT(backend.device.timeout), "SECONDS",
     "give up a GPU that does not answer for so long (default: 300)", 0, 1e9},
    {"cl-group-limit", 0, FLAG_INTEGER, AT(backend.device.group_limit), "N", "the largest work-group", 0, INT_MAX},
    {"cl-cache", 0, FLAG_WORD, AT(backend.device.cache_folder), "DIR",
     "where built kernels are kept; an empty name keeps none", 0, 0},
    {0},
};

static const Flag diagnosis_flags[] = {
    {"list-devices", 0, FLAG_SWITCH, AT(list_devices), NULL, "list the OpenCL devices, and stop", 0, 0},
    {"self-test", 0, FLAG_SWITCH, AT(self_test), NULL, "check known answers on every back end, and stop", 0, 0},
    {"profile", 0, FLAG_SWITCH, AT(profile), NULL,
     "print time by phase and kernel, and memory by buffer; SIGUSR1 does so during a run", 0, 0},
    {"cl-capture", 0, FLAG_WORD, AT(backend.device.capture_folder), "DIR", "record kernel launches", 0, 0},
    {"cl-capture-launches", 0, FLAG_WORD, AT(backend.device.capture_pattern), "LIST",
     "which: KERNEL[:N[-M]],... (default: the first of each)", 0, 0},
    {"cl-unchecked", 0, FLAG_SWITCH, AT(backend.device.unchecked), NULL,
     "skip the known-answer checks at the start, to examine a device that fails them", 0, 0},
    {"cl-replay", 0, FLAG_FILE, AT(replay), "FILE", "repeat a recorded launch and check its outputs", 0, 0},
    {"verbose", 0, FLAG_SWITCH, AT(verbose), NULL, "say more; adds the commit to --version", 0, 0},
    {"debug-boinc", 0, FLAG_SWITCH, AT(debug_boinc), NULL, "switch on BOINC's diagnostics", 0, 0},
    {"version", 0, FLAG_SWITCH, AT(version), NULL, "print the version", 0, 0},
    {"copyright", 0, FLAG_SWITCH, AT(copyright), NULL, "print the version and the libraries used", 0, 0},
    {"help", '?', FLAG_SWITCH, AT(help), NULL, "print this text", 0, 0},
    {"usage", 0, FLAG_SWITCH, AT(usage), NULL, "list the options briefly", 0, 0},
    {0},
};
/* clang-format on */

const FlagTopic shared_topics[] = {
    {"Parameters", parameter_flags}, {"Results and validation", result_flags},
    {"Fits and scans", fit_flags},   {"Checkpoints", checkpoint_flags},
    {"Back end", backend_flags},     {"OpenCL devices", device_flags},
    {"Diagnosis", diagnosis_flags},  {0},
};

SharedOptions shared_defaults(void)
{
    SharedOptions options = {
        .tolerance = -1, .priority = -1, .fit.method = FIT_NONE, .backend = backend_default_options()};

    /* These stand for the defaults too, and show that a BOINC project's preferences may fill them in. */
    options.backend.device.politeness.target_frequency = 0;
    options.backend.device.politeness.wait_factor = 0;
    return options;
}

bool shared_complete(SharedOptions *options, Status *status)
{
    options->backend.device.verbose = options->verbose;
    options->backend.device.time_every_launch = options->profile;
    if (options->tolerance >= 0 && !options->validate && !options->compare.first)
        return fail(status, "--tolerance needs --validate or --compare");
    return fit_complete_options(options, status) &&
           (!options->backend_name || backend_kind_named(options->backend_name, &options->backend.kind, status)) &&
           (!options->isa || backend_isa_named(options->isa, &options->backend.isa, status));
}
