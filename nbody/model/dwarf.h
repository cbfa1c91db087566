/* The spherical density profiles that dwarf galaxies are made of. */
#ifndef NBODY_MODEL_DWARF_H
#define NBODY_MODEL_DWARF_H

#include <stddef.h>

#include "common/base/status.h"

/* Lists of these end with DWARF_END. Only the mass and the scale length are fields in Lua. */
typedef enum {
    DWARF_END,
    DWARF_MASS,
    DWARF_SCALE_LENGTH,
    DWARF_R1,
    DWARF_RC,
    DWARF_N,
    DWARF_W0,
    DWARF_RCUT,
    DWARF_KEY_COUNT
} DwarfKey;

typedef struct MassProfileKind MassProfileKind;

typedef struct {
    const char *name;               /* of its constructor, and its `.type` */
    DwarfKey keys[DWARF_KEY_COUNT]; /* all required, but for `rcut` */
    const MassProfileKind *profile;
} DwarfKind;

/* Whatever computes with one checks its numbers, since a script can change them. */
typedef struct {
    const DwarfKind *kind;
    double value[DWARF_KEY_COUNT];
} Dwarf;

extern const char *const dwarf_key_names[DWARF_KEY_COUNT];
extern const DwarfKind dwarf_kinds[];
extern const size_t dwarf_kind_count;

/* NULL if there is none of that name. */
const DwarfKind *dwarf_kind_find(const char *name);

/* For the numbers of dwarfs and generators: all are finite and positive, but `rcut` and a key that starts with "mass"
 * may be 0. */
bool dwarf_number_check(const char *key, double value, Status *status);

bool dwarf_check(const Dwarf *dwarf, Status *status);

#endif
