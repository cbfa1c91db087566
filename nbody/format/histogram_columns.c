#include "nbody/format/histogram_columns.h"

#include "common/maths/maths.h"

void histogram_fields_name(HistogramFields *names)
{
    names->fields[FIELD_USE] = (EcsvColumn){"use", NULL, "0 for a bin that scores leave out", true};
    names->fields[FIELD_LAMBDA] = (EcsvColumn){"lambda", "deg", "The bin's centre along the stream", false};
    names->fields[FIELD_BETA] = (EcsvColumn){"beta", "deg", "The bin's centre across the stream", false};
    for (unsigned i = 0; i < HISTOGRAM_COLUMNS; i++) {
        const ColumnKind *kind = &score_components[component_of_column(i)].column;
        snprintf(names->error_names[i], sizeof names->error_names[i], "%s_error", kind->name);
        const char *note = i == COLUMN_FRACTION ? NULL : "Not positive where the value is missing";
        EcsvColumn *pair = &names->fields[histogram_row_length(i)];
        pair[0] = (EcsvColumn){kind->name, kind->unit, kind->label, false};
        pair[1] = (EcsvColumn){names->error_names[i], kind->unit, note, false};
    }
}

void histogram_bin_to_row(const HistogramBin *bin, double row[HISTOGRAM_FIELDS])
{
    row[FIELD_USE] = bin->used;
    row[FIELD_LAMBDA] = maths_canonical(bin->lambda);
    row[FIELD_BETA] = maths_canonical(bin->beta);
    for (unsigned i = 0; i < HISTOGRAM_COLUMNS; i++) {
        double *pair = &row[histogram_row_length(i)];
        pair[0] = maths_canonical(bin->columns[i].value);
        pair[1] = maths_canonical(bin->columns[i].error);
    }
}

HistogramBin histogram_bin_from_row(const double row[HISTOGRAM_FIELDS])
{
    HistogramBin bin = {.used = row[FIELD_USE] != 0, .lambda = row[FIELD_LAMBDA], .beta = row[FIELD_BETA]};
    for (unsigned i = 0; i < HISTOGRAM_COLUMNS; i++) {
        const double *pair = &row[histogram_row_length(i)];
        bin.columns[i] = (Measure){.value = pair[0], .error = pair[1]};
    }
    return bin;
}
