#include "nbody/model/dwarf.h"

#include <math.h>
#include <string.h>

#include "common/base/array.h"
#include "nbody/model/mass_profile.h"

const char *const dwarf_key_names[DWARF_KEY_COUNT] = {
    [DWARF_MASS] = "mass", [DWARF_SCALE_LENGTH] = "scaleLength", [DWARF_R1] = "r1", [DWARF_RC] = "rc", [DWARF_N] = "n",
};

const DwarfKind dwarf_kinds[] = {
    {"plummer", {DWARF_MASS, DWARF_SCALE_LENGTH}, &plummer_profile},
    {"general_hernquist", {DWARF_MASS, DWARF_SCALE_LENGTH}, &hernquist_profile},
    {"nfw", {DWARF_MASS, DWARF_SCALE_LENGTH}, &nfw_profile},
    {"cored", {DWARF_MASS, DWARF_SCALE_LENGTH, DWARF_R1, DWARF_RC}, &cored_profile},
    {"einasto", {DWARF_MASS, DWARF_SCALE_LENGTH, DWARF_N}, NULL},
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
    const bool is_mass = strncmp(key, "mass", strlen("mass")) == 0;
    return (isfinite(value) && (is_mass ? value >= 0.0 : value > 0.0)) ||
           fail(status, "%s must be finite and %s", key, is_mass ? "not negative" : "greater than 0");
}
