/* One Lua state with the workunit language in it, and what its functions share. Private to nbody/workunit. */
#ifndef NBODY_WORKUNIT_SESSION_H
#define NBODY_WORKUNIT_SESSION_H

#include "common/lua/object.h"
#include "nbody/workunit/workunit.h"

/* The version of the stock client whose language this is. */
enum { DIALECT_MAJOR = 1, DIALECT_MINOR = RULES_NEWEST };

/* What older workunits, which could not set it, get as `coulomb_log`. */
#define FORMER_COULOMB_LOG 0.470003629

enum { POTENTIAL_KEYS = 4 };

/* The types whose fields follow from the tables of nbody/field. */
typedef struct {
    ObjectType components[FAMILY_COUNT], potential;
    Key component_fields[FAMILY_COUNT][MAX_PARAMETERS + 1], potential_fields[POTENTIAL_KEYS + 1];
} PotentialTypes;

typedef struct {
    Sandbox *sandbox;
    const WorkunitInput *input; /* NULL once the script may no longer touch files */
    PotentialTypes types;
    FieldCache fields;
    Digest files;
    bool lacked_file;    /* one could not be read or written, so a failure of the script may be the host's */
    Status host_failure; /* any other, which a script may catch but not undo */

    Rules input_rules, rules; /* imposed, and the script's own so far. Ask session_rules */
    bool file_has_run;
    const char *early_call; /* a function that would have given another answer under the rules `early_until` */
    Rules early_until;

    bool has_declared, has_noisy_start;
    bool quiet_start, has_generated; /* the input's; a generator has been called */

    LmcTrack track;          /* from the last reverseOrbit_LMC */
    bool former_coulomb_log; /* that call lacked the key */

    /* Held here while a function uses them, so that an error cannot leak them. */
    Bodies bodies;
    char *path;
} Session;

/* Runs the script and checks its `nbodyMinVersion`. With `again`, it prints and writes nothing while it does so.
 * NULL on failure. */
Session *session_open(const WorkunitInput *input, bool again, Status *status);
void session_close(Session *session);

/* sandbox_call, telling the host's failures from the script's. */
bool session_call(Session *session, SandboxTask *task, void *context, Status *status);

Session *session_of(lua_State *lua);

/* The rules that apply now. While the file still runs, `nbodyMinVersion` counts as it stands. */
Rules session_rules(lua_State *lua);

/* Notes that this function answers otherwise from those rules on, for a warning if they come into force later. */
void session_note_call(lua_State *lua, const char *what, Rules changes_at);

/* For a form that clients before those rules refuse. */
void session_raise_rules(lua_State *lua, Rules rules);

/* Pushes the global function of that name, or raises. */
void session_push_function(lua_State *lua, const char *name);

/* The object on top of the stack, which that function returned. */
const void *session_result(lua_State *lua, const char *function, const ObjectType *type);

/* Pays for a computation whose cost is in nominal nanoseconds. */
void session_pay(lua_State *lua, double nanoseconds);

/* Unless `ok`, raises with the status's message, after `what` if that is not NULL. */
void session_require(lua_State *lua, bool ok, const char *what, const Status *status);

/* Sets a field, in the table on top of the stack, to a function whose one upvalue is the pointer `row`. */
void session_set_closure(lua_State *lua, const char *name, lua_CFunction function, const void *row);

#endif
