/* The units that tables declare: "pc", "km s-1", "1e10 Msun". */
#ifndef COMMON_TEXT_UNIT_H
#define COMMON_TEXT_UNIT_H

#include "common/text/span.h"

typedef enum {
    UNIT_NONE, /* nothing, a dash, or a remark such as "J2000" */
    UNIT_UNKNOWN,
    UNIT_NUMBER,
    UNIT_ANGLE,
    UNIT_LENGTH,
    UNIT_TIME,
    UNIT_MASS,
    UNIT_MAGNITUDE,
    UNIT_SPEED,
    UNIT_PROPER_MOTION,
} UnitKind;

typedef struct {
    UnitKind kind;
    double size; /* in degrees, pc, Gyr and solar masses */
} Unit;

Unit unit_parse(Span text);

static inline bool unit_is_known(Unit unit)
{
    return unit.kind > UNIT_UNKNOWN;
}

/* To five digits, since astropy cuts the scale of "222288.47 solMass" to six when it saves a table. */
bool unit_equals(Unit a, Unit b);

/* Takes the next unit, known or not, from a list in which blanks may also stand within one: "deg, km / s 1e10 Msun". */
bool unit_next(Span *list, Span *text);

#endif
