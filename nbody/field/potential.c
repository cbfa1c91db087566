#include "nbody/field/potential.h"

#include <assert.h>
#include <stdio.h>

#include "common/maths/maths.h"

Parameter parameter_named(const char *name)
{
    Parameter parameter = 1;
    for (; strcmp(parameter_infos[parameter].name, name) != 0; parameter++)
        assert(parameter + 1 < MAX_PARAMETERS && parameter_infos[parameter + 1].name);
    return parameter;
}

const ComponentKind *component_kind_named(Family family, const char *constructor)
{
    const ComponentKind *kind = component_kinds;
    for (; kind->family != family || strcmp(kind->constructor, constructor) != 0; kind++)
        assert(kind + 1 < component_kinds + component_kind_count);
    return kind;
}

bool component_check(Component *component, Status *status)
{
    const ComponentKind *kind = component->kind;
    if (kind->check && !kind->check(component, status))
        return fail_within(status, "%s.%s", component_families[kind->family].name, kind->constructor);
    return true;
}

bool potential_add(Potential *potential, const Component *part, Status *status)
{
    if (potential->count == FIELD_MAX_PARTS)
        return fail(status, "a potential has at most %d parts", FIELD_MAX_PARTS);
    size_t turning = 0;
    for (size_t i = 0; part->kind->azimuth && i < potential->count; i++)
        turning += potential->parts[i].kind->azimuth != NULL;
    if (turning == FIELD_MAX_TURNS)
        return fail(status, "at most %d of a potential's parts can turn", FIELD_MAX_TURNS);
    potential->parts[potential->count] = *part;
    if (!component_check(&potential->parts[potential->count], status))
        return false;
    potential->count++;
    return true;
}

void potential_describe(const Potential *potential, char text[POTENTIAL_TEXT_SIZE])
{
    const size_t size = POTENTIAL_TEXT_SIZE;
    size_t used = 0;
    *text = 0;
    for (size_t i = 0; i < potential->count && used < size; i++) {
        const Component *part = &potential->parts[i];
        used += (size_t)snprintf(text + used, size - used, "%s%s%s%s.%s{", i ? "\n" : "",
                                 part->label ? part->label : "", part->label ? " = " : "",
                                 component_families[part->kind->family].name, part->kind->constructor);
        for (const Parameter *key = part->kind->keys; *key && used < size; key++)
            used += (size_t)snprintf(text + used, size - used, " %s = %.14g%s", parameter_infos[*key].name,
                                     maths_canonical(part->value[*key]), key[1] ? "," : " }");
    }
    assert(used < size);
}
