#include "nbody/format/catalogue.h"

#include <stdlib.h>

#include "common/base/log.h"
#include "common/text/fits.h"
#include "common/text/number.h"
#include "common/text/table.h"
#include "nbody/body.h"
#include "nbody/units.h"

enum { RA, DEC, DISTANCE, PM_RA, PM_DEC, RV, MEASURES, WEIGHT = 2 * MEASURES, STAR_FIELDS };
enum { IGNORE = STAR_FIELDS, MASS, OUTPUT_FIELDS }; /* of our own body outputs */

#define MAS_PER_DEGREE 3.6e6
#define CELL(labels, in)                                                                                               \
    {                                                                                                                  \
        .names = (labels), .unit = (in), .optional = true, .may_be_empty = true                                        \
    }

static const TableColumn columns[OUTPUT_FIELDS] = {
    {.names = "ra|raj2000|ra_icrs|right_ascension|target_ra", .unit = "deg", .may_be_empty = true},
    {.names = "dec|dej2000|decj2000|de_icrs|dec_icrs|declination|target_dec", .unit = "deg", .may_be_empty = true},
    CELL("distance|dist|d_helio|dist_helio|r_helio", "kpc"),
    CELL("pmra|pm_ra_cosdec", "mas / yr"),
    CELL("pmdec|pmde", "mas / yr"),
    CELL("rv|radial_velocity|vel_calib|v_helio|v_hel|v_rad|hrv", "km / s"),
    CELL("ra_error|ra_err|e_ra|e_ra_icrs", "mas"),
    CELL("dec_error|dec_err|e_dec|e_de_icrs", "mas"),
    CELL("distance_error|distance_err|dist_error|dist_err|e_dist|e_distance", "kpc"),
    CELL("pmra_error|pmra_err|e_pmra|pm_ra_cosdec_error", "mas / yr"),
    CELL("pmdec_error|pmdec_err|e_pmdec|e_pmde", "mas / yr"),
    CELL("rv_error|rv_err|e_rv|radial_velocity_error|vel_calib_std|v_helio_err|v_helio_error|v_rad_err|e_hrv",
         "km / s"),
    CELL("weight", ""),
    {.names = "ignore", .optional = true},
    {.names = "mass", .unit = MASS_UNIT, .optional = true},
};

const TableColumns catalogue_columns = {columns, STAR_FIELDS};

typedef struct {
    const char *name; /* of the file */
    Stars stars;
    size_t unplaced, placeholders;
} Reader;

/* What catalogues put where they have nothing. */
static bool is_placeholder(size_t field, double value)
{
    const double size = fabs(value);
    if (size == 999 || size == 9999 || size == 99999 || size == 999.999 || size == 9999.99 || size >= 1e19 ||
        value == -99 || value == -99.99)
        return !(field == RV && size < 100);
    return field == DISTANCE && value <= 0;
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
                        span_show(column_name(&columns[i])).text);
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

static void append(char *list, size_t size, Span name, const char *link, Span detail)
{
    const size_t used = strlen(list);
    snprintf(list + used, size - used, "%s%.*s%s%.*s", used ? ", " : "", (int)span_length(name), name.start, link,
             (int)span_length(detail), detail.start);
}

static void describe_columns(const Table *table, const char *file)
{
    char taken[1024] = "", assumed[512] = "", lacking[128] = "";
    for (size_t i = 0; i < STAR_FIELDS; i++) {
        const Place *place = &table->places[i];
        const Span name = column_name(&columns[i]);
        const bool is_renamed = !span_empty(place->label) && !name_equals(name, place->label);
        if (!table_has(table, i) && i < MEASURES)
            append(lacking, sizeof lacking, name, "", span_of(""));
        if (!table_has(table, i))
            continue;
        append(taken, sizeof taken, name, is_renamed ? " from " : "", is_renamed ? place->label : span_of(""));
        if (!place->declared && i != WEIGHT)
            append(assumed, sizeof assumed, name, " in ", span_of(columns[i].unit));
    }
    log_note("%s: reading %s", file, taken);
    if (*assumed)
        log_note("%s gives no unit for some columns; assuming %s", file, assumed);
    if (*lacking)
        log_note("%s: found no column for %s; --columns can name one", file, lacking);
}

static bool begin(Reader *reader, const Table *table, size_t rows, Status *status)
{
    if (rows == 0 || rows > MAX_BODIES)
        return fail(status, "%s: found %s stars, expected from 1 to %d", reader->name, rows == 0 ? "no" : "too many",
                    MAX_BODIES);
    describe_columns(table, reader->name);
    return (reader->stars.items = array_new(rows, sizeof(Star), "stars", status)) != NULL;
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
    *out = reader->stars;
    return true;
}

static void clear(double values[OUTPUT_FIELDS])
{
    for (size_t i = 0; i < OUTPUT_FIELDS; i++)
        values[i] = i < STAR_FIELDS ? NAN : 0;
}

/* A body output has proper motions twice, unless its user has dropped those in ICRS. Without a header, only the chosen
 * columns count. */
static void complete_choices(char *text, size_t size, const char *given, const Text *output, bool is_bare)
{
    snprintf(text, size, "%s", given ? given : "");
    for (size_t i = 0; i < STAR_FIELDS; i++) {
        const char *label = output && i == PM_RA ? "pm_ra_cosdec" : output && i == PM_DEC ? "pm_dec" : "";
        if ((*label || (is_bare && columns[i].optional)) && !column_chosen(given, &columns[i], &(ColumnChoice){0}))
            append(text, size, column_name(&columns[i]), "=",
                   span_of(*label && strstr(output->data, label) ? label : ""));
    }
}

static bool read_metadata(const Text *text, double *mass, bool *is_output, Status *status)
{
    EcsvHeader *header = ecsv_open(text, status);
    EcsvValue output = {0}, given = {0};
    const bool ok = header && ecsv_find_entry(header, "simple_output", &output, status) &&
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
    char completed[4096];
    bool is_output = false;
    Table table;

    if (!read_metadata(text, &reader.stars.mass, &is_output, status))
        return false;
    const TableFormat format = {.columns = {columns, is_output ? OUTPUT_FIELDS : STAR_FIELDS}, .choices = completed};
    complete_choices(completed, sizeof completed, choices, is_output ? text : NULL, false);
    if (!catalogue_is(text) && !column_chosen(choices, &columns[RA], &(ColumnChoice){0}) &&
        !column_chosen(choices, &columns[DEC], &(ColumnChoice){0}))
        return fail(
            status,
            "%s: found no header that names ra and dec; name or number them with --columns ra=COLUMN,dec=COLUMN",
            text->name);
    if (!table_open(&table, text, &format, NULL, status) || !table.named) {
        const Status first = *status;
        complete_choices(completed, sizeof completed, choices, is_output ? text : NULL, true);
        if (!table_open(&table, text, &format, NULL, status) || table.named) {
            *status = *first.message ? first : *status;
            return false;
        }
        *status = (Status){0};
    }
    return end(&reader, read_rows(&reader, &table, status), out, status);
}

bool catalogue_is(const Text *text)
{
    enum { MOST_LINES = 2000 };
    Lines lines = lines_of(text);
    while (lines_next_any(&lines) && lines.number < MOST_LINES) {
        Span words = lines.whole;
        lines_comment(&lines, &words);
        const Header header = header_read(&lines, words, false, (TableColumns){columns, DEC + 1}, NULL);
        if (header.missing == 0)
            return true;
    }
    return false;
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

static bool load_fits(Stars *out, const char *path, const char *choices, Status *status)
{
    const TableFormat format = {.columns = catalogue_columns, .choices = choices, .rows_only = true};
    FitsTable *fits = fits_table_open(path, status);
    Reader reader = {.name = path};
    Table table;
    const bool ok =
        fits && table_open(&table, fits_table_heading(fits), &format, NULL, status) &&
        (table.named ||
         fail(status, "%s: found no columns named ra and dec; name them with --columns ra=COLUMN,dec=COLUMN", path)) &&
        read_fits_rows(&reader, fits, &table, status);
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
