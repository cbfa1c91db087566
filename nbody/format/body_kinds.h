/* Which bodies of a file are dark. Programs mark them in opposite ways, so the column's name and its values decide. */
#ifndef NBODY_FORMAT_BODY_KINDS_H
#define NBODY_FORMAT_BODY_KINDS_H

#include "common/text/table.h"
#include "nbody/rules.h"

#define KIND_NAMES_DARK "dark|is_dark|dark_matter|is_dark_matter|dm|is_dm|dark_flag|typ"
#define KIND_NAMES_LIGHT "light|is_light|is_star|is_baryon|luminous"
#define KIND_NAMES "type|ignore|kind|ptype|part_type|particle_type|body_type|" KIND_NAMES_DARK "|" KIND_NAMES_LIGHT

typedef struct {
    Rules rules;
    bool is_output;     /* by the lines that an output starts with */
    double least, most; /* of the column's values, truncated */
    bool seen_zero, seen_fraction;
} KindEvidence;

typedef enum { DARK_IF_NEGATIVE, DARK_IF_POSITIVE, DARK_UNLESS_POSITIVE, DARK_UNLESS_ZERO } KindRule;

static inline bool kind_is_dark(KindRule rule, int sign)
{
    return rule == DARK_IF_NEGATIVE   ? sign < 0
           : rule == DARK_UNLESS_ZERO ? sign != 0
                                      : (sign > 0) == (rule == DARK_IF_POSITIVE);
}

/* `table` is at its first row. */
bool kinds_choose_rule(const Table *table, const Place *kind, const KindEvidence *evidence, KindRule *rule,
                       Status *status);

/* For a file with no column of kinds: warns of an unread column that holds only two flags. */
void kinds_warn_of_unread_flags(const Table *table);

#endif
