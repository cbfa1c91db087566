#include "separation/run/options.h"

#define AT(member) offsetof(Options, member)

static const Flag input_flags[] = {
    {"astronomy-parameter-file", 'a', FLAG_FILE, AT(parameter_file), "FILE",
     "the model and the areas, as text or Lua (default: astronomy_parameters.txt)", 0, 0},
    {"star-points-file", 's', FLAG_FILE, AT(star_file), "FILE", "the stars' l, b and r (default: stars.txt)", 0, 0},
    {"drop-outside-stars", 0, FLAG_SWITCH, AT(drop_outside), NULL,
     "leave out the stars that lie outside the area or inside a cut", 0, 0},
    {"columns", 0, FLAG_WORD, AT(columns), "NAME=COLUMN,...",
     "which of the star file's columns are l, b and r, by label or by number from 1", 0, 0},
    {"modfit", 'f', FLAG_SWITCH, AT(modfit), NULL, "skewed absolute magnitudes, and the completeness factor", 0, 0},
    {"newbg", 'y', FLAG_SWITCH, AT(broken), NULL, "a broken power law in place of halo and disk", 0, 0},
    {"quadrature", 0, FLAG_CHOICE, AT(quadrature), "reduced|direct",
     "sum the integrals with few samples to 1e-12 (the default), or sample by sample", 0, 0},
    {0},
};

static const Flag output_flags[] = {
    {"output", 'o', FLAG_FILE, AT(labels), "FILE",
     "assign each star to a component at random; NAME.ecsv also gets the probabilities", 0, 0},
    {"print-likelihood-text", 't', FLAG_SWITCH, AT(likelihood_text), NULL, "write the likelihood to results.txt", 0, 0},
    {"mock-stars", 0, FLAG_PAIR, AT(mock), "N FILE", "draw N stars from the model, and score nothing", 0, 0},
    {0},
};

static const Flag stock_flags[] = {
    {"cleanup-checkpoint", 'c', FLAG_IGNORED, 0, NULL, "delete the checkpoint after the run, as is always done", 0, 0},
    {"force-no-intrinsics", 0, FLAG_SWITCH, AT(no_intrinsics), NULL, "use scalar code on the CPU", 0, 0},
    {"force-x87", 0, FLAG_SWITCH, AT(force[FORCE_X87]), NULL, "the same", 0, 0},
    {"force-sse2", 0, FLAG_SWITCH, AT(force[FORCE_SSE2]), NULL, "the same", 0, 0},
    {"force-sse3", 0, FLAG_SWITCH, AT(force[FORCE_SSE3]), NULL, "the same", 0, 0},
    {"force-sse4.1", 0, FLAG_SWITCH, AT(force[FORCE_SSE41]), NULL, "the same", 0, 0},
    {"force-avx", 0, FLAG_SWITCH, AT(force[FORCE_AVX]), NULL, "use nothing wider than AVX2", 0, 0},
    {0},
};

static const FlagTopic topics[] = {
    {"Model and stars", input_flags},
    {"Output", output_flags},
    {"For the stock client's configuration files", stock_flags},
    {0},
};

static const FlagLetter letters[] = {
    {'e', "seed"},
    {'i', "ignore-checkpoint"},
    {'v', "version"},
    {'d', "device"},
    {'l', "platform"},
    {'q', "gpu-target-frequency"},
    {'r', "non-responsive"},
    {'m', "gpu-polling-mode"},
    {'w', "gpu-wait-factor"},
    {'k', "gpu-disable-checkpointing"},
    {'b', "process-priority"},
    {'g', "debug-boinc"},
    {0},
};

Options options_defaults(void)
{
    return (Options){.parameter_file = "astronomy_parameters.txt", .star_file = "stars.txt"};
}

Syntax options_syntax(void)
{
    return (Syntax){
        .program = "milkyway_separation",
        .summary =
            "Scores a model of the Galaxy's halo and its tidal streams against the stars of one SDSS stripe, and "
            "prints the mean log-likelihood. Search parameters replace the file's values: the halo's weight and "
            "q, then epsilon, mu, r, theta, phi and sigma for each stream. Several such sets make a bundle.",
        .examples = "  milkyway_separation -f -a model.lua -s stars.txt\n"
                    "  milkyway_separation -f -a model.lua -s stars.txt -np 8 -p 0.998 0.56 -1.4 205 38 -1.5 -0.1 4.5\n"
                    "  milkyway_separation -f -a model.lua -s stars.txt -e 1 -o members.ecsv\n"
                    "  milkyway_separation -f -a model.lua -e 1 --mock-stars 100000 stars.txt\n",
        .topics = topics,
        .letters = letters,
        .exact_count = true,
    };
}

static bool processor_has(int set)
{
#if defined(__x86_64__)
    return set == FORCE_AVX     ? __builtin_cpu_supports("avx")
           : set == FORCE_SSE41 ? __builtin_cpu_supports("sse4.1")
                                : set != FORCE_SSE3 || __builtin_cpu_supports("sse3");
#else
    (void)set;
    return false;
#endif
}

bool options_configure(void *options, SharedOptions *shared, Status *status)
{
    static const char *const names[FORCE_COUNT] = {"x87", "sse2", "sse3", "sse4.1", "avx"};
    const Options *own = options;
    int widest = FORCE_COUNT - 1;
    while (widest >= 0 && (own->no_intrinsics || !own->force[widest]))
        widest--;
    if (widest >= 0 && !processor_has(widest))
        return fail(status, "--force-%s: this processor lacks that instruction set", names[widest]);
    if (shared->backend.isa != ISA_WIDEST || shared->backend.kind == BACKEND_SCALAR)
        return true;
    if (widest == FORCE_AVX && isa_available(ISA_AVX2))
        shared->backend.isa = ISA_AVX2;
    else if ((widest >= 0 || own->no_intrinsics) && shared->backend.kind != BACKEND_SIMD)
        shared->backend.isa = ISA_SCALAR;
    return true;
}
