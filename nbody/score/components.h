/* The components of a score, as one table. See docs/contributors/adding-a-score-component.md. */
#ifndef NBODY_SCORE_COMPONENTS_H
#define NBODY_SCORE_COMPONENTS_H

#include <stdbool.h>

/* A row of the table. Tags, the sum and checkpoints have this order, so a new one goes last. */
typedef enum { COMPONENT_SHAPE, COMPONENT_MASS, COMPONENT_MOMENTUM = 9, SCORE_COMPONENTS = 10 } ScoreComponent;

/* Bit c stands for component c. */
typedef unsigned ComponentSet;
#define EVERY_COMPONENT (~0U)

/* What binning/locate.lanes.c measures for each body. */
typedef enum { QUANTITY_BETA, QUANTITY_VLOS, QUANTITY_DISTANCE, QUANTITY_PM_DEC, QUANTITY_PM_RA, QUANTITIES } Quantity;

typedef enum { STATISTIC_NONE, STATISTIC_DISPERSION, STATISTIC_AVERAGE, STATISTICS } Statistic;

/* A column is a (value, error) pair in each bin. Shape and mass share the first: the bin's share of all counts.
 * Angular momentum has none. */
enum { COLUMN_FRACTION, HISTOGRAM_COLUMNS = SCORE_COMPONENTS - 2 };

typedef struct {
    unsigned place;                  /* in a bin and in a file */
    const char *name, *label, *unit; /* for tables; for people, in UTF-8; as astropy spells it */
} ColumnKind;

/* Rows that name the same Lua key share its value. Those of one quantity must share their clipping. */
typedef struct {
    const char *tag;
    const char *title;       /* in a report, if the column's label will not do */
    const char *key;         /* the switch in NBodyCtx */
    bool on;                 /* the switch's default */
    const char *match_flags; /* the letters of the flags that compare two files by it */
    char match_switch;       /* and that of the switch that adds it to -s */
    Statistic statistic;     /* with STATISTIC_NONE, score.c has a formula for it */
    Quantity quantity;
    const char *cut_key, *correction_key; /* its Clipping in NBodyCtx */
    ColumnKind column;
    bool smoothed; /* the model's column is averaged over the data's `betaDispBins` */
} ScoreComponentKind;

extern const ScoreComponentKind score_components[];

static inline bool component_in_use(ScoreComponent component, ComponentSet use)
{
    return use >> component & 1;
}

/* Whether the score looks at how many stars the bins hold. */
static inline bool components_count_stars(ComponentSet use)
{
    return component_in_use(COMPONENT_SHAPE, use) || component_in_use(COMPONENT_MASS, use);
}

/* The first component that names this key as its `key` or `cut_key`. */
ScoreComponent component_of_key(const char *key);

/* The first component that compares this column. */
ScoreComponent component_of_column(unsigned column);

/* How many columns a histogram needs for these components. */
unsigned components_columns(ComponentSet use);

#endif
