#include "nbody/format/catalogue_table.h"

#include "common/base/log.h"
#include "nbody/format/catalogue.h"
#include "nbody/units.h"

#define CELL(labels, in)                                                                                               \
    {                                                                                                                  \
        .names = (labels), .unit = (in), .optional = true, .may_be_empty = true                                        \
    }

static const TableColumn columns[OUTPUT_FIELDS] = {
    {.names = "ra|radeg|raj2000|ra_icrs|right_ascension|target_ra", .unit = "deg", .may_be_empty = true},
    {.names = "dec|dedeg|decdeg|dej2000|decj2000|de_icrs|dec_icrs|declination|target_dec",
     .unit = "deg",
     .may_be_empty = true},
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

static void append(char *list, size_t size, Span name, const char *link, Span detail)
{
    const size_t used = strlen(list);
    snprintf(list + used, size - used, "%s%.*s%s%.*s", used ? ", " : "", (int)span_length(name), name.start, link,
             (int)span_length(detail), detail.start);
}

void catalogue_table_describe(const Table *table, const char *file)
{
    char taken[1024] = "", assumed[512] = "", lacking[256] = "";
    for (size_t i = 0; i < STAR_FIELDS; i++) {
        const Place *place = &table->places[i];
        const Span name = column_name(&columns[i]);
        const bool is_renamed = !span_empty(place->label) && !name_equals(name, place->label);
        const bool is_wanted =
            i < MEASURES || (i >= MEASURES + DISTANCE && i < WEIGHT && table_has(table, i - MEASURES));
        if (!table_has(table, i) && is_wanted)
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

static bool is_numbered(const char *choices, size_t field)
{
    ColumnChoice choice;
    return column_chosen(choices, &columns[field], &choice) && !span_empty(choice.field) &&
           char_is_digit(*choice.field.start);
}

bool catalogue_table_has_places(const Text *text, const char *choices)
{
    enum { MOST_LINES = 2000 };
    Lines lines = lines_of(text);
    while (lines_next_any(&lines) && lines.number < MOST_LINES) {
        Span words = lines.whole;
        lines_comment(&lines, &words);
        if (header_read(&lines, words, false, (TableColumns){columns, DEC + 1}, choices).missing == 0)
            return true;
    }
    return is_numbered(choices, RA) || is_numbered(choices, DEC);
}

bool catalogue_is(const Text *text)
{
    return catalogue_table_has_places(text, NULL);
}

/* Unless it is chosen already. An empty label leaves the column unread. */
static void choose(CatalogueTable *out, size_t field, const char *label)
{
    if (!column_chosen(out->choices, &columns[field], &(ColumnChoice){0}))
        append(out->choices, sizeof out->choices, column_name(&columns[field]), "=", span_of(label));
}

/* A body output has proper motions twice, unless its user has dropped those in ICRS. */
static void start_choices(CatalogueTable *out, const Text *text, const char *given)
{
    snprintf(out->choices, sizeof out->choices, "%s", given ? given : "");
    for (size_t i = PM_RA; out->is_output && i <= PM_DEC; i++) {
        const char *label = i == PM_RA ? "pm_ra_cosdec" : "pm_dec";
        choose(out, i, strstr(text->data, label) ? label : "");
    }
}

static bool open_without(CatalogueTable *out, const Text *text, size_t first, size_t end, Status *status)
{
    for (size_t i = first; i < end; i++)
        choose(out, i, "");
    return table_open(&out->table, text, &out->format, NULL, status);
}

/* Elsewhere a unit settles this. But a cross-match has each survey's velocities, and only some have units. */
static bool check_no_rival(const Table *table, size_t field, Status *status)
{
    const Place *place = &table->places[field];
    const Span name = column_name(&columns[field]);
    Labels labels = header_labels(&table->header);
    for (Label label; table_has(table, field) && !place->chosen && labels_next(&labels, &label);)
        if (name_among(label.name, columns[field].names) && !name_equals(label.name, place->label))
            return lines_fail(&table->header.lines, status,
                              "found two columns named %s and %s; choose one with --columns %.*s=COLUMN",
                              span_show(place->label).text, span_show(label.name).text, (int)span_length(name),
                              name.start);
    return true;
}

/* An error must be that of the very column that gives the value, so it is sought by that column's name. */
static void choose_error(CatalogueTable *out, size_t field)
{
    const Place *place = &out->table.places[field];
    const bool has_label = table_has(&out->table, field) && !span_empty(place->label);
    const int length = has_label ? (int)span_length(place->label) : 0;
    const char *own = has_label ? place->label.start : "";
    char names[512], number[24] = "";

    snprintf(names, sizeof names, "%.*s_error|%.*s_err|%.*s_std|e_%.*s|err_%.*s", length, own, length, own, length, own,
             length, own, length, own);
    const size_t position = has_label ? header_find(&out->table.header, names) : TABLE_ABSENT;
    if (position != TABLE_ABSENT)
        snprintf(number, sizeof number, "%zu", position + 1);
    if (*number || !has_label || place->chosen)
        choose(out, MEASURES + field, number);
}

/* The values are placed first, and then their errors. Without a header, only the chosen columns count. */
bool catalogue_table_open(CatalogueTable *out, const Text *text, const char *choices, Status *status)
{
    if (!catalogue_table_has_places(text, choices))
        return fail(status,
                    "%s: found no header that names ra and dec; name or number them with --columns "
                    "ra=COLUMN,dec=COLUMN",
                    text->name);
    out->format.columns = (TableColumns){columns, out->is_output ? OUTPUT_FIELDS : STAR_FIELDS};
    out->format.choices = out->choices;
    start_choices(out, text, choices);
    if (!open_without(out, text, MEASURES, WEIGHT, status) || !out->table.named) {
        Status second = {0};
        if (open_without(out, text, DISTANCE, STAR_FIELDS, &second) && !out->table.named) {
            *status = (Status){0};
            return true;
        }
        *status = *status->message ? *status : second;
        return false;
    }
    start_choices(out, text, choices);
    for (size_t i = 0; i < MEASURES; i++) {
        if (!check_no_rival(&out->table, i, status))
            return false;
        choose_error(out, i);
    }
    return table_open(&out->table, text, &out->format, NULL, status);
}
