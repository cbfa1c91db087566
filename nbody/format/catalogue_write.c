#include "nbody/format/catalogue.h"

#include "common/maths/maths.h"
#include "common/text/number.h"

static const EcsvColumn columns[] = {
    {"ra", "deg", "ICRS", false},
    {"dec", "deg", NULL, false},
    {"distance", "kpc", NULL, false},
    {"pmra", "mas / yr", "Times cos(dec)", false},
    {"pmdec", "mas / yr", NULL, false},
    {"rv", "km / s", "Relative to the Sun", false},
    {"distance_error", "kpc", NULL, false},
    {"pmra_error", "mas / yr", NULL, false},
    {"pmdec_error", "mas / yr", NULL, false},
    {"rv_error", "km / s", NULL, false},
};
enum { COLUMNS = COUNT_OF(columns) };

void catalogue_write(FILE *file, const Stars *stars, bool ecsv, Provenance provenance)
{
    const EcsvEntry mass = {.key = "stream_mass", .number = stars->mass};
    const EcsvTable table = {columns, COLUMNS, &mass, stars->mass > 0, provenance};

    if (ecsv)
        ecsv_write_header(file, &table);
    for (size_t i = 0; !ecsv && i < COLUMNS; i++)
        fprintf(file, "%s%c", columns[i].name, i + 1 < COLUMNS ? ',' : '\n');
    for (const Star *star = stars->items; star < stars->items + stars->count && !ferror(file); star++) {
        const Astrometry seen = star->seen, error = star->error;
        const double row[COLUMNS] = {
            seen.ra,        seen.dec,    seen.distance, seen.pm_ra,           seen.pm_dec, seen.radial_velocity,
            error.distance, error.pm_ra, error.pm_dec,  error.radial_velocity};
        for (size_t i = 0; i < COLUMNS; i++)
            fprintf(file, "%s%c", number_format(maths_canonical(row[i])).text,
                    i + 1 == COLUMNS ? '\n'
                    : ecsv           ? ' '
                                     : ',');
    }
}
