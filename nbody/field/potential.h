/* A galaxy's potential as a workunit describes it: four components, each of a kind from one table. */
#ifndef NBODY_FIELD_POTENTIAL_H
#define NBODY_FIELD_POTENTIAL_H

#include <stddef.h>

#include "common/base/status.h"

typedef enum { FAMILY_SPHERICAL, FAMILY_DISK, FAMILY_HALO, FAMILY_COUNT } Family;
typedef enum { SLOT_SPHERICAL, SLOT_DISK, SLOT_DISK2, SLOT_HALO, SLOT_COUNT } Slot;

/* Lists of parameters end with PARAMETER_END. */
typedef enum {
    PARAMETER_END,
    PARAMETER_MASS,
    PARAMETER_SCALE,
    PARAMETER_SCALE_LENGTH,
    PARAMETER_SCALE_HEIGHT,
    PARAMETER_PATTERN_SPEED,
    PARAMETER_START_ANGLE,
    PARAMETER_VHALO,
    PARAMETER_FLATTEN_X,
    PARAMETER_FLATTEN_Y,
    PARAMETER_FLATTEN_Z,
    PARAMETER_TRIAX_ANGLE,
    PARAMETER_GAMMA,
    PARAMETER_LAMBDA,
    PARAMETER_RHO0,
    PARAMETER_C1,
    PARAMETER_C2,
    PARAMETER_C3,
    PARAMETER_COUNT
} Parameter;

typedef struct Component Component;
typedef struct FieldPart FieldPart;
typedef struct Tabulator Tabulator;

enum { COMPONENT_MAX_KEYS = 6 };

typedef struct {
    Family family;
    int shape;                              /* the FieldShape that evaluates it */
    const char *constructor;                /* "miyamotoNagai" */
    const char *type;                       /* "miyamoto-nagai", as `.type` reads */
    Parameter keys[COMPONENT_MAX_KEYS + 1]; /* the constructor's, all required */

    /* Each of these may be NULL. */
    bool (*check)(Component *component, Status *status);          /* what holds in any slot */
    void (*prepare)(const Component *component, FieldPart *part); /* what is not simply a copy of a key */
    const Tabulator *tabulator;
} ComponentKind;

struct Component {
    const ComponentKind *kind;
    double value[PARAMETER_COUNT]; /* 0 where the kind has no such key */
};

typedef struct {
    Component parts[SLOT_COUNT];
} Potential;

typedef struct {
    const char *name;                  /* "Disk" */
    const char *models;                /* "diskModels", the second table that holds its constructors */
    bool checked_when_made;            /* its constructors call component_check */
    Parameter fields[PARAMETER_COUNT]; /* what a workunit can read and write, besides `type` */
} FamilyInfo;

typedef struct {
    const char *name; /* "disk2" */
    Family family;
} SlotInfo;

extern const char *const parameter_names[PARAMETER_COUNT]; /* as workunits spell them */
extern const FamilyInfo component_families[FAMILY_COUNT];
extern const SlotInfo potential_slots[SLOT_COUNT];
extern const ComponentKind component_kinds[];
extern const size_t component_kind_count;

/* NULL if the family has no such constructor. Each has "none". */
const ComponentKind *component_kind_find(Family family, const char *constructor);

/* Both checks also derive a triaxial halo's c1, c2 and c3 anew. */
bool component_check(Component *component, Status *status);
bool potential_check(Potential *potential, Status *status);

/* Writes it as a workunit would, `Disk.freeman{ mass = 1, scaleLength = 2 }`, cut short to fit. */
void component_describe(const Component *component, char *text, size_t size);

/* Four components of kind "none", which pass the check. */
Potential potential_empty(void);

bool potential_has_bar(const Potential *potential);

/* True for a triaxial halo whose density is negative somewhere. That deserves a warning, but is no error. */
bool potential_may_be_negative(const Potential *potential);

#endif
