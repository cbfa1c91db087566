#include "nbody/format/catalogue.h"

#include <stdlib.h>

#include "common/base/log.h"
#include "common/text/fits.h"
#include "common/text/number.h"
#include "nbody/body.h"
#include "nbody/format/catalogue_table.h"
#include "nbody/units.h"

#define MAS_PER_DEGREE 3.6e6
typedef struct {
    const char *name; /* of the file */
    Stars stars;
    size_t unplaced, placeholders;
} Reader;

/* What catalogues put where they have nothing: -99, -99.9, 999, 9999.99 and so on, perhaps rounded to a float. */
static bool is_placeholder(size_t field, double value)
{
    static const double last_digits[] = {1, 0.1, 0.01, 1e-3, 1e-4};
    const double size = fabs(value);
    for (int64_t power = value < 0 && field != RV ? 100 : 1000; power <= INT32_MAX; power *= 10)
        for (size_t i = 0; i < COUNT_OF(last_digits); i++)
            if (fabs(size - ((double)power - last_digits[i])) < 2e-7 * (double)power)
                return true;
    return size >= 1e10 || (field == DISTANCE && value <= 0);
}

static Astrometry astrometry_from(const double *values)
{
    return (Astrometry){values[RA], values[DEC], values[DISTANCE], values[PM_RA], values[PM_DEC], values[RV]};
}

static bool add_star(Reader *reader, double *values, Status *status)
{
    for (size_t i = 0; i < STAR_FIELDS; i++) {
        const bool is_blank = i != WEIGHT && is_placeholder(i, values[i]);
        reader->placeholders += is_blank;
        values[i] = is_blank ? NAN : values[i];
        if (i >= MEASURES && values[i] < 0)
            return fail(status, "found %g, expected 0 or more for %s", values[i],
                        span_show(column_name(&catalogue_columns.items[i])).text);
        if (i >= MEASURES && isnan(values[i]))
            values[i] = i == WEIGHT;
    }
    if (fabs(values[DEC]) > 90 || fabs(values[RA]) > 720)
        return fail(status, "found ra = %g and dec = %g, expected a place on the sky in degrees", values[RA],
                    values[DEC]);
    if (isnan(values[RA]) || isnan(values[DEC])) {
        reader->unplaced++;
        return true;
    }
    values[MEASURES + RA] /= MAS_PER_DEGREE;
    values[MEASURES + DEC] /= MAS_PER_DEGREE;
    reader->stars.items[reader->stars.count++] =
        (Star){astrometry_from(values), astrometry_from(values + MEASURES), values[WEIGHT]};
    return true;
}

static bool begin(Reader *reader, const Table *table, size_t rows, Status *status)
{
    if (rows == 0 || rows > MAX_BODIES)
        return fail(status, "%s: found %s stars, expected from 1 to %d", reader->name, rows == 0 ? "no" : "too many",
                    MAX_BODIES);
    catalogue_table_describe(table, reader->name);
    return (reader->stars.items = array_new(rows, sizeof(Star), "stars", status)) != NULL;
}

/* Such values are nearly always in another unit, or stand for none. */
static void warn_of_unlikely_values(const Reader *reader)
{
    const Stars *stars = &reader->stars;
    size_t fast = 0, far = 0, still = 0, moving = 0;
    for (const Star *star = stars->items; star < stars->items + stars->count; star++) {
        fast += fabs(star->seen.radial_velocity) > 1500;
        far += star->seen.distance > 1000;
        still += star->seen.radial_velocity == 0;
        moving += fabs(star->seen.radial_velocity) > 0;
    }
    if (fast > 0)
        log_warning("%s: %zu stars have an rv of over 1500 km/s; check its unit", reader->name, fast);
    if (far > 0)
        log_warning("%s: %zu stars have a distance of over 1000 kpc; check its unit", reader->name, far);
    if (still > 5 && 10 * still > moving)
        log_warning("%s: %zu stars have an rv of exactly 0, which counts as measured; leave a missing one empty",
                    reader->name, still);
}

static bool end(Reader *reader, bool ok, Stars *out, Status *status)
{
    if (ok && reader->stars.count == 0)
        ok = fail(status, "%s: found no star with a place on the sky", reader->name);
    if (!ok) {
        free(reader->stars.items);
        return false;
    }
    if (reader->unplaced > 0)
        log_warning("%s: %zu stars lack ra or dec, and are left out", reader->name, reader->unplaced);
    if (reader->placeholders > 0)
        log_warning("%s: %zu values such as -999, or distances that are not positive, are taken as missing",
                    reader->name, reader->placeholders);
    warn_of_unlikely_values(reader);
    *out = reader->stars;
    return true;
}

static void clear(double values[OUTPUT_FIELDS])
{
    for (size_t i = 0; i < OUTPUT_FIELDS; i++)
        values[i] = i < STAR_FIELDS ? NAN : 0;
}

/* Astropy's SkyCoord.to_table names the frame here, and calls the columns ra and dec in FK4 and others too. */
static bool check_frame(EcsvHeader *header, Status *status)
{
    EcsvValue frame = {0};
    return ecsv_find_entry(header, "frame", &frame, status) &&
           (!frame.found || name_among(frame.text, "icrs") ||
            lines_fail(&frame.where, status,
                       "found the frame %s, expected ICRS: transform the stars, as with SkyCoord's .icrs.to_table()",
                       span_show(frame.text).text));
}

static bool read_metadata(const Text *text, double *mass, bool *is_output, Status *status)
{
    EcsvHeader *header = ecsv_open(text, status);
    EcsvValue output = {0}, given = {0};
    const bool ok = header && check_frame(header, status) &&
                    ecsv_find_entry(header, "simple_output", &output, status) &&
                    ecsv_find_entry(header, "stream_mass", &given, status) &&
                    (!given.found || (number_parse(given.text, mass) && isfinite(*mass) && *mass > 0) ||
                     lines_fail(&given.where, status, "found %s, expected solar masses for stream_mass",
                                span_show(given.text).text));
    *is_output = output.found;
    ecsv_close(header);
    return ok;
}

static bool read_rows(Reader *reader, Table *table, Status *status)
{
    bool ok = begin(reader, table, table_count_rows(table, MAX_BODIES), status);
    while (ok && table_next(table)) {
        double values[OUTPUT_FIELDS];
        clear(values);
        ok = table_values(table, values, status);
        if (!ok || values[IGNORE] != 0)
            continue;
        reader->stars.mass += values[MASS] * SOLAR_MASSES_PER_UNIT;
        ok = add_star(reader, values, status) || fail_within(status, "%s:%zu", reader->name, table->lines.number);
    }
    return ok;
}

bool catalogue_parse(Stars *out, const Text *text, const char *choices, Status *status)
{
    Reader reader = {.name = text->name};
    CatalogueTable table = {0};

    return read_metadata(text, &reader.stars.mass, &table.is_output, status) &&
           catalogue_table_open(&table, text, choices, status) &&
           end(&reader, read_rows(&reader, &table.table, status), out, status);
}

/* ---- FITS ---- */

static bool read_fits_rows(Reader *reader, FitsTable *fits, const Table *table, Status *status)
{
    const size_t rows = fits_table_rows(fits);
    double *all =
        begin(reader, table, rows, status) ? array_new(rows, STAR_FIELDS * sizeof *all, "stars", status) : NULL;
    bool ok = all != NULL;
    for (size_t i = 0; ok && i < STAR_FIELDS; i++)
        ok = !table_has(table, i) || fits_table_read(fits, table->places[i].position, all + i * rows, status);
    for (size_t row = 0; ok && row < rows; row++) {
        double values[OUTPUT_FIELDS];
        clear(values);
        for (size_t i = 0; i < STAR_FIELDS; i++) {
            const Place *place = &table->places[i];
            if (table_has(table, i))
                values[i] = place->times == 0 ? all[i * rows + row] : all[i * rows + row] * place->times / place->over;
        }
        ok = add_star(reader, values, status) || fail_within(status, "%s: row %zu", reader->name, row + 1);
    }
    free(all);
    return ok;
}

static bool find_stars(FitsTable *fits, const char *path, const char *choices, Status *status)
{
    while (!catalogue_table_has_places(fits_table_heading(fits), choices))
        if (!fits_table_next(fits, path, &(Status){0}))
            return fail(status, "%s: found no table with ra and dec; name them with --columns ra=COLUMN,dec=COLUMN",
                        path);
    return true;
}

static bool load_fits(Stars *out, const char *path, const char *choices, Status *status)
{
    FitsTable *fits = fits_table_open(path, status);
    Reader reader = {.name = path};
    CatalogueTable table = {.format.rows_only = true};
    const bool ok = fits && find_stars(fits, path, choices, status) &&
                    catalogue_table_open(&table, fits_table_heading(fits), choices, status) &&
                    read_fits_rows(&reader, fits, &table.table, status);
    fits_table_close(fits);
    return end(&reader, ok, out, status);
}

bool catalogue_load(Stars *out, const char *path, const char *choices, Status *status)
{
    if (fits_is(path))
        return load_fits(out, path, choices, status);
    Text text = {0};
    const bool ok = text_load(&text, path, TEXT_LIMIT_TABLE, status) && catalogue_parse(out, &text, choices, status);
    text_free(&text);
    return ok;
}
