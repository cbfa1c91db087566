/* The labels in a line that may be a header, each with a name and perhaps a unit. */
#ifndef COMMON_TEXT_LABEL_H
#define COMMON_TEXT_LABEL_H

#include "common/text/fields.h"

/* "r [kpc]", "r (kpc)", "r/kpc", "r_kpc" and "r in kpc" each have a name and a unit. */
typedef struct {
    Span text, name, unit;
    size_t position; /* from 0 */
} Label;

typedef struct {
    Fields fields;
    bool bare_units; /* between blanks, "r kpc" is one label */
    size_t count;    /* so far */
    bool prose;      /* a word such as "of" has stood between blanks */
} Labels;

Labels labels_of(Span row, char separator, bool bare_units);
bool labels_next(Labels *labels, Label *label);

/* Whether it reads as some catalogue's name for a column, such as RAJ2000, g0 or phot_g_mean_mag. */
bool label_is_customary(const Label *label);

/* Whether it only numbers a column, as 0, col1 and V1 do. */
bool label_is_numbered(const Label *label, size_t *number);

/* Whether it is what pandas or R call the column that labels the rows. */
bool label_is_index(const Label *label);

/* Whether it is a type of data, such as double, int64 or RDB's N. */
bool label_is_type(const Label *label);

#endif
