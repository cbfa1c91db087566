#include "nbody/workunit/workunit.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/log.h"
#include "common/base/system.h"
#include "common/maths/maths.h"
#include "nbody/failure.h"
#include "nbody/workunit/language.h"

static ContextObject make_context(lua_State *lua)
{
    session_push_function(lua, "makeContext");
    lua_call(lua, 0, 1);
    ContextObject object = *(const ContextObject *)session_result(lua, "makeContext", &context_type);
    Status status = {0};
    session_require(lua, context_check(&object.context, &status), "makeContext", &status);
    const double *eps2 = object.context.eps2.items;
    object.context.gravity.eps2 =
        object.context.eps2.count == 1 ? softening_of(eps2[0]) : (Softening){eps2[0], eps2[1], eps2[2]};
    return object;
}

static void make_potential(lua_State *lua, Workunit *out)
{
    session_push_function(lua, "makePotential");
    lua_call(lua, 0, 1);
    out->open_host_field = lua_isfunction(lua, -1) ? lua_potential_open : NULL;
    if (out->open_host_field)
        lua_setfield(lua, LUA_REGISTRYINDEX, LUA_POTENTIAL_KEY);
    if (out->open_host_field || lua_isnil(lua, -1))
        return;
    if (!potential_is_at(lua, -1))
        sandbox_raise(lua, "makePotential must return a Potential, a function or nil, not %s",
                      object_type_name(lua, -1));
    potential_install(lua, "makePotential", -1, out);
    if (potential_may_be_negative(&out->field->potential) && !sandbox_options(lua)->quiet)
        log_warning("the triaxial halo's flattenings make its density negative in places");
}

static void make_bodies(lua_State *lua, const ContextObject *context, Workunit *out)
{
    lua_settop(lua, 0);
    session_push_function(lua, "makeBodies");
    object_push(lua, &context_type, context);
    if (out->field)
        potential_push(lua, &out->field->potential);
    else
        lua_pushnil(lua);
    lua_call(lua, 2, LUA_MULTRET);
    bodies_gather(lua, 1, &out->bodies);
}

static void take_lmc(lua_State *lua, const ContextObject *context, Workunit *out)
{
    Session *session = session_of(lua);
    if (!out->field && (!out->open_host_field || out->context.lmc_friction))
        sandbox_raise(lua, "LMC = true needs makePotential to return a Potential%s",
                      out->open_host_field ? ", since LMCDynaFric needs its density" : "");
    if (!session->track.frames)
        sandbox_raise(lua, "LMC = true needs a call of reverseOrbit_LMC, which finds where the LMC starts");
    out->track = session->track;
    session->track = (LmcTrack){0};
    if (out->context.rules < RULES_1_95 && session->former_coulomb_log && !context->has_coulomb_log &&
        out->context.coulomb_log == 0)
        out->context.coulomb_log = FORMER_COULOMB_LOG;
    const Lmc lmc = context_lmc(&out->context);
    Status status = {0};
    session_require(lua, lmc_check(&lmc, &status), "makeContext", &status);
}

static void set_up(lua_State *lua, void *context)
{
    Workunit *out = context;
    const ContextObject object = make_context(lua);
    out->context = object.context;
    make_potential(lua, out);
    make_bodies(lua, &object, out);
    lua_settop(lua, 0);
    if (session_of(lua)->quiet_start && !session_of(lua)->has_generated)
        sandbox_raise(lua, "--quiet-start needs bodies from a generator, and this workunit calls none");
    out->files = session_of(lua)->files;
    out->has_noisy_start = session_of(lua)->has_noisy_start;
    out->context.rules = out->context.score.rules = session_rules(lua);
    if (out->context.lmc)
        take_lmc(lua, &object, out);
}

bool workunit_evaluate(Workunit *out, const WorkunitInput *input, Status *status)
{
    enum { MANY_BODIES = 10000 };
    *out = (Workunit){0};
    Session *session = session_open(input, false, status);
    const bool ok = session && session_call(session, set_up, out, status);
    session_close(session);
    if (out->bodies.count >= MANY_BODIES) /* malloc would keep the memory that held them */
        system_return_memory();
    if (!ok)
        workunit_free(out);
    return ok || fail_as(status, ERROR_POINT, ABOUT_WORKUNIT);
}

static void take_settings(lua_State *lua, void *context)
{
    ScoreSettings *out = context;
    *out = make_context(lua).context.score;
    out->rules = session_rules(lua);
}

bool workunit_scoring(ScorerSetup *out, const WorkunitInput *input, Status *status)
{
    WorkunitInput later = *input;
    WorkunitHistogram histogram;
    Session *session = session_open(input, false, status);
    const bool ok = session && session_call(session, take_settings, &out->settings, status);
    session_close(session);
    if (!ok)
        return fail_as(status, ERROR_POINT, ABOUT_WORKUNIT);
    later.rules = out->settings.rules;
    if (!workunit_histogram(&histogram, &later, status))
        return false;
    out->params = histogram.params;
    out->targets = histogram.targets;
    out->settings.method = histogram.method;
    return true;
}

WorkunitInput workunit_later_input(const Workunit *workunit, const WorkunitInput *input)
{
    WorkunitInput later = *input;
    later.rules = workunit->context.rules;
    return later;
}

void workunit_free(Workunit *workunit)
{
    field_free(workunit->field);
    free(workunit->bodies.items);
    free(workunit->track.frames);
    *workunit = (Workunit){0};
}

void workunit_describe_potential(const Workunit *workunit, char text[POTENTIAL_TEXT_SIZE])
{
    if (workunit->field)
        potential_describe(&workunit->field->potential, text);
    else
        snprintf(text, POTENTIAL_TEXT_SIZE, "%s", workunit->open_host_field ? "a function written in Lua" : "none");
}

static void list_bodies(FILE *file, const Bodies *bodies)
{
    size_t count[2] = {0};
    double mass[2] = {0};
    for (size_t i = 0; i < bodies->count; i++) {
        count[bodies->items[i].dark]++;
        mass[bodies->items[i].dark] += bodies->items[i].mass;
    }
    for (int dark = 0; dark < 2; dark++)
        fprintf(file, "  %s = %zu, of mass %.12g\n", dark ? "dark" : "light", count[dark], maths_canonical(mass[dark]));
}

void workunit_list(FILE *file, const Workunit *workunit, const WorkunitHistogram *histogram)
{
    fprintf(file, "NBodyCtx (%lu steps):\n", (unsigned long)workunit->context.steps);
    keys_list(file, context_type.fields, &(ContextObject){.context = workunit->context});

    char potential[POTENTIAL_TEXT_SIZE];
    workunit_describe_potential(workunit, potential);
    fputs("Potential:\n", file);
    for (const char *line = potential; *line; line += *line == '\n') {
        const size_t length = strcspn(line, "\n");
        fprintf(file, "  %.*s\n", (int)length, line);
        line += length;
    }

    fputs("Bodies:\n", file);
    list_bodies(file, &workunit->bodies);
    if (histogram) {
        fputs("HistogramParams:\n", file);
        keys_list(file, histogram_type.fields, histogram);
        if (histogram->params.frame.is_set) {
            fputs("  in place of the angles, a frame with these axes in ICRS:\n", file);
            keys_list(file, frame_type.fields, &histogram->params.frame);
        }
        fprintf(file, "  nbodyLikelihoodMethod = %s\n", shape_method_name(histogram->method));
    }
    fprintf(file, "Rules: 1.%d\n", (int)workunit->context.rules);
}
