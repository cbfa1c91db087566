/* reverseOrbit and its relatives. */
#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/output.h"
#include "nbody/model/orbit.h"
#include "nbody/workunit/language.h"

typedef struct {
    LmcOrbit orbit;
    double function; /* LMCfunction */
    double friction; /* LMCDynaFric in the positional form */
} OrbitArguments;

#define SCALAR(name, member) KEY(name, NUMBER, OrbitArguments, orbit.member)
#define VECTOR(name, member) KEY(name, OBJECT, OrbitArguments, orbit.member), .object = &vector_type
#define POTENTIAL .name = "potential", .type = KEY_ANY, .flags = KEY_OPTIONAL /* galaxy_given checks it */

/* makeBodies is handed nil in place of a potential written in Lua, so nil stands for that. */
static Galaxy galaxy_given(lua_State *lua, const char *what)
{
    if (lua_istable(lua, 1)) {
        lua_pushliteral(lua, "potential");
        lua_rawget(lua, 1);
    } else {
        lua_pushvalue(lua, 1);
    }
    if (lua_isnil(lua, -1))
        lua_getfield(lua, LUA_REGISTRYINDEX, LUA_POTENTIAL_KEY);
    if (lua_isfunction(lua, -1))
        return (Galaxy){.host = lua_potential_borrow(lua)};
    if (!potential_is_at(lua, -1))
        sandbox_raise(lua, "%s: 'potential' must be a Potential or a function, not %s", what,
                      object_type_name(lua, -1));
    return (Galaxy){.field = potential_field(lua, what, lua_gettop(lua))};
}

static KeySet read_arguments(lua_State *lua, const char *what, const Key *keys, OrbitArguments *arguments)
{
    const KeySet given = keys_either(lua, what, keys, arguments);
    if (arguments->orbit.back < 0)
        sandbox_raise(lua, "%s: tstop is how long to go back for, so it must be 0 or more, not %g", what,
                      arguments->orbit.back);
    if (arguments->orbit.forward < 0)
        sandbox_raise(lua, "%s: %s is how long to go forward for, so it must be 0 or more, not %g", what,
                      keys_find(keys, "ftime") ? "ftime" : "tstopf", arguments->orbit.forward);
    return given;
}

static int push_phase(lua_State *lua, Phase phase)
{
    vector_push(lua, phase.position);
    vector_push(lua, phase.velocity);
    return 2;
}

static bool print_line(void *file, const double columns[ORBIT_COLUMNS], Status *status)
{
    (void)status; /* output_close notices errors */
    for (int i = 0; i < ORBIT_COLUMNS; i++)
        fprintf(file, "%.15f%c", columns[i], i + 1 < ORBIT_COLUMNS ? '\t' : '\n');
    return true;
}

static bool follow_into(const char *path, const Galaxy *galaxy, Leg leg, Phase *phase, Pulse pulse, Status *status)
{
    Output output;
    if (!output_open(&output, path, status))
        return false;
    if (orbit_follow(galaxy, leg, phase, &(OrbitPrinter){print_line, output.file}, pulse, status))
        return output_close(&output, status);
    output_discard(&output);
    return false;
}

/* The end of a leg, which is written to `file` unless that is NULL. */
static Phase follow(lua_State *lua, const char *what, const Galaxy *galaxy, Leg leg, Phase phase, const char *file)
{
    const double file_work = 1e6, line_work = 2500; /* so that the budget also bounds the file, at about 200 MB */
    session_pay(lua, orbit_follow_cost(galaxy, leg));
    if (file)
        sandbox_charge(lua, file_work + line_work * orbit_steps(leg));

    Status status = {0};
    const bool ok = file && !sandbox_options(lua)->quiet
                        ? follow_into(path_to_write(lua, what, file), galaxy, leg, &phase, sandbox_pulse(lua), &status)
                        : orbit_follow(galaxy, leg, &phase, NULL, sandbox_pulse(lua), &status);
    session_require(lua, ok, what, &status);
    return phase;
}

static int reverse_orbit(lua_State *lua)
{
    const char *what = "reverseOrbit";
    const Key keys[] = {
        {POTENTIAL},
        {VECTOR("position", dwarf.position)},
        {VECTOR("velocity", dwarf.velocity)},
        {SCALAR("tstop", back)},
        {SCALAR("dt", step)},
        {0},
    };
    OrbitArguments arguments = {0};
    read_arguments(lua, what, keys, &arguments);
    const LmcOrbit *orbit = &arguments.orbit;
    const Galaxy galaxy = galaxy_given(lua, what);
    return push_phase(lua, follow(lua, what, &galaxy, (Leg){orbit->back, orbit->step, false}, orbit->dwarf, NULL));
}

static int print_reverse_orbit(lua_State *lua)
{
    const char *what = "PrintReverseOrbit";
    const Key keys[] = {
        {POTENTIAL},
        {VECTOR("position", dwarf.position)},
        {VECTOR("velocity", dwarf.velocity)},
        {SCALAR("tstop", back)},
        {SCALAR("tstopf", forward)},
        {SCALAR("dt", step)},
        {0},
    };
    OrbitArguments arguments = {0};
    read_arguments(lua, what, keys, &arguments);
    const LmcOrbit *orbit = &arguments.orbit;
    const Galaxy galaxy = galaxy_given(lua, what);
    const Leg back = {orbit->back, orbit->step, false}, forward = {orbit->forward, orbit->step, true};
    const Phase start = follow(lua, what, &galaxy, back, orbit->dwarf, "reverse_orbit.out");
    follow(lua, what, &galaxy, forward, orbit->dwarf, "forward_orbit.out");
    return push_phase(lua, start);
}

/* Returns whether `coulomb_log` was among them. */
static bool read_lmc_arguments(lua_State *lua, const char *what, OrbitArguments *arguments)
{
    enum { FORMER_POSITIONAL_COUNT = 12 };
    const bool named = lua_gettop(lua) == 1, has_profile = named || lua_gettop(lua) > FORMER_POSITIONAL_COUNT;
    const Key all[] = {
        {POTENTIAL},
        {VECTOR("position", dwarf.position)},
        {VECTOR("velocity", dwarf.velocity)},
        {VECTOR("LMCposition", cloud.position)},
        {VECTOR("LMCvelocity", cloud.velocity)},
        has_profile ? (Key){KEY("LMCfunction", NUMBER, OrbitArguments, function), .flags = KEY_OPTIONAL} : (Key){0},
        {SCALAR("LMCmass", lmc.profile.mass)},
        {SCALAR("LMCscale", lmc.profile.scale)},
        has_profile ? (Key){SCALAR("LMCscale2", lmc.profile.cutoff), .flags = KEY_OPTIONAL} : (Key){0},
        {SCALAR("coulomb_log", lmc.coulomb_log), .flags = KEY_OPTIONAL},
        named ? (Key){KEY("LMCDynaFric", BOOLEAN, OrbitArguments, orbit.lmc.friction)}
              : (Key){KEY("LMCDynaFric", NUMBER, OrbitArguments, friction)},
        {SCALAR("tstop", back)},
        {SCALAR("ftime", forward)},
        {SCALAR("dt", step)},
    };
    Key keys[COUNT_OF(all) + 1] = {0};
    for (size_t i = 0, count = 0; i < COUNT_OF(all); i++)
        if (all[i].name)
            keys[count++] = all[i];

    const KeySet given = read_arguments(lua, what, keys, arguments);
    arguments->orbit.lmc.profile.kind = lmc_kind_of(arguments->function);
    if (!named)
        arguments->orbit.lmc.friction = fabs(arguments->friction) >= 1;
    return keys_has(keys, given, "coulomb_log");
}

static int reverse_orbit_with_lmc(lua_State *lua)
{
    const char *what = "reverseOrbit_LMC";
    session_note_call(lua, what, RULES_1_95);
    const Rules rules = session_rules(lua);
    const Lmc defaults = {.coulomb_log = rules < RULES_1_95 ? FORMER_COULOMB_LOG : 0, .rules = rules};
    OrbitArguments arguments = {.orbit.lmc = defaults, .function = LMC_PLUMMER};
    const bool has_coulomb_log = read_lmc_arguments(lua, what, &arguments);
    const Galaxy galaxy = galaxy_given(lua, what);
    session_pay(lua, orbit_reverse_with_lmc_cost(&galaxy, &arguments.orbit));

    const WorkunitInput *input = session_of(lua)->input;
    Phase dwarf;
    LmcTrack track;
    Status status = {0};
    const bool ok = orbit_memo_reverse(input ? input->orbit_memo : NULL, &galaxy, &arguments.orbit, &dwarf, &track,
                                       sandbox_pulse(lua), &status);
    session_require(lua, ok, what, &status);

    Session *session = session_of(lua);
    free(session->track.frames);
    session->track = track;
    session->former_coulomb_log = !has_coulomb_log;
    push_phase(lua, dwarf);
    push_phase(lua, track.start);
    return 4;
}

void language_open_orbits(lua_State *lua)
{
    lua_register(lua, "reverseOrbit", reverse_orbit);
    lua_register(lua, "PrintReverseOrbit", print_reverse_orbit);
    lua_register(lua, "reverseOrbit_LMC", reverse_orbit_with_lmc);
}
