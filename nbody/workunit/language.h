/* The parts of the workunit language. Private to nbody/workunit. Functions that take a lua_State may raise. */
#ifndef NBODY_WORKUNIT_LANGUAGE_H
#define NBODY_WORKUNIT_LANGUAGE_H

#include "nbody/model/dwarf.h"
#include "nbody/workunit/session.h"

/* context.c */

typedef struct {
    Context context;
    double b, r, vx, vy, vz; /* accepted, compared, and never used */
    bool has_coulomb_log;
} ContextObject;

extern const ObjectType context_type; /* holds a ContextObject */
bool context_check(const Context *context, Status *status);

/* histogram.c */

extern const ObjectType histogram_type; /* holds a WorkunitHistogram */

/* potential.c */

extern const ObjectType potential_sum_type; /* holds a Potential */

void language_open_potentials(lua_State *lua, PotentialTypes *types);

/* Whether that value came from Potential.create, Potential.sum or Potential.named. */
bool potential_is_at(lua_State *lua, int index);

/* Both check the potential at that index and pay for its tables. The first's field lasts until the next call. The
 * second sets the workunit's own. */
const Field *potential_field(lua_State *lua, const char *what, int index);
void potential_install(lua_State *lua, const char *what, int index, Workunit *out);

/* Pushes a copy of one that came from an object. */
void potential_push(lua_State *lua, const Potential *potential);

/* dwarfs.c */

typedef struct {
    Dwarf dwarf;
    const char *type;
} DwarfObject;

extern const ObjectType dwarf_type; /* holds a DwarfObject */
void language_open_dwarfs(lua_State *lua);

/* bodies.c */

extern const ObjectType body_type; /* holds a Body */
void language_open_bodies(lua_State *lua);

/* Joins the arrays from `first` to the top of the stack, last first, into `out`, which is then the caller's to free
 * even after an error. */
void bodies_gather(lua_State *lua, int first, Bodies *out);

/* coordinates.c */

extern const ObjectType frame_type; /* holds a SkyFrame */
void language_open_coordinates(lua_State *lua);

/* parameters.c */

void language_open_parameters(lua_State *lua);

/* seed.c */

void language_open_seed(lua_State *lua, const WorkunitInput *input);

/* orbits.c and formulas.c */

void language_open_orbits(lua_State *lua);
void language_open_formulas(lua_State *lua);

/* paths.c: where a name that the script gave leads, if it may go there. The path lasts until the next call. */

const char *path_to_write(lua_State *lua, const char *what, const char *name);

/* The file is read only the first time that a run asks for it. */
const Text *body_file_text(lua_State *lua, const char *what, const char *name);

/* lua_potential.c */

#define LUA_POTENTIAL_KEY "potential function" /* where the registry has what makePotential returned */

/* With a fresh state for each worker. */
HostFieldOpener lua_potential_open;

/* Of the function on top of the stack. It pushes one more value, and both must stay on top while it is used. */
HostField lua_potential_borrow(lua_State *lua);

#endif
