/* A galaxy's potential as a workunit describes it: a list of parts, each of a kind from the table in kinds.c. */
#ifndef NBODY_FIELD_POTENTIAL_H
#define NBODY_FIELD_POTENTIAL_H

#include "common/base/status.h"
#include "kernels/nbody/field/model.h"

typedef enum { FAMILY_SPHERICAL, FAMILY_DISK, FAMILY_HALO, FAMILY_COUNT } Family;

/* An index into `parameter_infos`. Lists of parameters end with 0. */
typedef uint8_t Parameter;
enum { MAX_PARAMETERS = 24, COMPONENT_MAX_KEYS = 6 };

typedef struct {
    const char *name; /* as workunits spell it */
    double sample;    /* a plausible value, on which the known answers depend */
    size_t member;    /* the offset of the FieldPart's member that a key of this name is copied to, or 0 */
} ParameterInfo;

typedef struct Component Component;
typedef struct Tabulator Tabulator;

typedef struct {
    Family family;
    int shape;                              /* the FieldShape that evaluates it */
    const char *constructor;                /* "miyamotoNagai" */
    const char *type;                       /* "miyamoto-nagai", as `.type` reads */
    Parameter keys[COMPONENT_MAX_KEYS + 1]; /* the constructor's, all required */
    uint32_t known_answer;                  /* the checksum of the self-test's run in its sample's field */

    /* Each of these may be left out. */
    bool (*check)(Component *component, Status *status);
    void (*prepare)(const Component *component, FieldPart *part); /* what is not simply a copy of a key */
    const Tabulator *tabulator;
    double (*azimuth)(const Component *component, double time); /* of a kind that turns */
} ComponentKind;

struct Component {
    const ComponentKind *kind;
    const char *label;            /* what a workunit or a description calls it, or NULL */
    double value[MAX_PARAMETERS]; /* 0 where the kind has no such key */
};

/* Start one as {0}, and fill it with potential_add. */
typedef struct {
    size_t count;
    Component parts[FIELD_MAX_PARTS];
} Potential;

typedef struct {
    const char *name;                 /* "Disk" */
    const char *models;               /* "diskModels", the second table that holds its constructors */
    bool checked_when_made;           /* its constructors call component_check */
    Parameter fields[MAX_PARAMETERS]; /* what a workunit can read and write, besides `type` */
} FamilyInfo;

extern const ParameterInfo parameter_infos[];
extern const FamilyInfo component_families[FAMILY_COUNT];
extern const ComponentKind component_kinds[];
extern const size_t component_kind_count;

/* Both must exist. Each family has "none". */
Parameter parameter_named(const char *name);
const ComponentKind *component_kind_named(Family family, const char *constructor);

/* Also derives a triaxial halo's c1, c2 and c3 anew. */
bool component_check(Component *component, Status *status);

/* Appends a copy, which it checks. Fails if that is bad, or if the kernels have no room for it. */
bool potential_add(Potential *potential, const Component *part, Status *status);

/* True if it has a triaxial halo whose density is negative somewhere. That deserves a warning, but is no error. */
bool potential_may_be_negative(const Potential *potential);

/* A line for each part as a workunit would write it: `disk = Disk.freeman{ mass = 1, scaleLength = 2 }`. */
enum { POTENTIAL_TEXT_SIZE = FIELD_MAX_PARTS * 320 };
void potential_describe(const Potential *potential, char text[POTENTIAL_TEXT_SIZE]);

#endif
