#include "nbody/model/dwarf.h"

#include <math.h>
#include <string.h>

#include "common/base/array.h"
#include "nbody/model/mass_profile.h"

const char *const dwarf_key_names[DWARF_KEY_COUNT] = {
    [DWARF_MASS] = "mass", [DWARF_SCALE_LENGTH] = "scaleLength",
    [DWARF_R1] = "r1",     [DWARF_RC] = "rc",
    [DWARF_N] = "n",       [DWARF_W0] = "W0",
    [DWARF_RCUT] = "rcut",
};

const DwarfKind dwarf_kinds[] = {
    {"plummer", {DWARF_MASS, DWARF_SCALE_LENGTH}, &plummer_profile},
    {"general_hernquist", {DWARF_MASS, DWARF_SCALE_LENGTH}, &hernquist_profile},
    {"nfw", {DWARF_MASS, DWARF_SCALE_LENGTH, DWARF_RCUT}, &nfw_profile},
    {"cored", {DWARF_MASS, DWARF_SCALE_LENGTH, DWARF_R1, DWARF_RC, DWARF_RCUT}, &cored_profile},
    {"einasto", {DWARF_MASS, DWARF_SCALE_LENGTH, DWARF_N}, &einasto_profile},
    {"king", {DWARF_MASS, DWARF_SCALE_LENGTH, DWARF_W0}, &king_profile},
};

const size_t dwarf_kind_count = COUNT_OF(dwarf_kinds);

const DwarfKind *dwarf_kind_find(const char *name)
{
    for (size_t i = 0; i < dwarf_kind_count; i++)
        if (strcmp(dwarf_kinds[i].name, name) == 0)
            return &dwarf_kinds[i];
    return NULL;
}

bool dwarf_number_check(const char *key, double value, Status *status)
{
    const bool may_be_zero = strncmp(key, "mass", strlen("mass")) == 0 || strcmp(key, "rcut") == 0;
    return (isfinite(value) && (may_be_zero ? value >= 0.0 : value > 0.0)) ||
           fail(status, "%s must be finite and %s", key, may_be_zero ? "not negative" : "greater than 0");
}

bool dwarf_check(const Dwarf *dwarf, Status *status)
{
    for (const DwarfKey *key = dwarf->kind->keys; *key; key++)
        if (!dwarf_number_check(dwarf_key_names[*key], dwarf->value[*key], status))
            return false;
    const double rcut = dwarf->value[DWARF_RCUT];
    return rcut == 0.0 || rcut >= dwarf->value[DWARF_R1] ||
           fail(status, "rcut must be 0, for no taper, or at least r1");
}
