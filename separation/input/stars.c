#include "separation/input/stars.h"

#include <math.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/text/number.h"

enum { L, B, R, TRIPLE, STARS_PER_BEAT = 16384 };

typedef struct {
    Pulse pulse;
    const char *choices;
    bool counted;
    size_t count; /* as the file announces it */
    Lines count_line;
    Catalogue stars;
    Lines first_unplaced, first_off_sky; /* each has line number 0 until there is such a star */
} Reader;

static bool is_count_key(Span key)
{
    return span_is(key, "n") || span_is(key, "count") || span_is(key, "stars") || span_is(key, "nstars");
}

static bool take_count(void *context, const Lines *lines, bool *taken, Status *status)
{
    Reader *reader = context;
    Span key, word;
    if (!lines_setting(lines, &key, &word) || !is_count_key(key))
        word = span_unquote(lines->line);
    double value = 0.0;
    if (reader->counted || !number_parse(word, &value))
        return true;
    int64_t count = 0;
    if (!number_parse_whole(word, 0, MAX_STARS, &count))
        return lines_fail(lines, status, "found %s, expected a count of stars from 0 to %d", span_show(word).text,
                          MAX_STARS);
    reader->counted = *taken = true;
    reader->count = (size_t)count;
    reader->count_line = *lines;
    return true;
}

static const TableColumn columns[TRIPLE] = {
    {.names = "l|glon|gal_l|l_deg|lii|longitude", .unit = "deg"},
    {.names = "b|glat|gal_b|b_deg|bii|latitude", .unit = "deg"},
    {.names = "r|distance|dist|r_kpc|d", .unit = "kpc"},
};
const TableColumns stars_columns = {columns, TRIPLE};

/* Other catalogues' names for the distance from the Sun. Empty if there is none. */
static Span other_distance(const Header *header)
{
    Labels labels = header_labels(header);
    for (Label label; labels_next(&labels, &label);)
        if (name_among(label.name, "dist_helio|d_helio|r_helio|helio_dist|heliocentric_distance|dist_sun|d_sun|r_sun|"
                                   "dist_phot|phot_dist|r_est|r_med_geo|r_med_photogeo|distance_gspphot"))
            return label.text;
    return (Span){0};
}

/* SDSS has a band named r. Our own labels have the distance r and, some columns on, the magnitude g. */
static bool check_r_is_distance(const Table *table, Status *status)
{
    const Place *r = &table->places[R];
    if (r->chosen || r->declared || !name_among(r->name, "r"))
        return true;
    const Header *header = &table->header;
    const size_t g = header_find(header, "g|g0|gmag"), i = header_find(header, "i|i0|imag");
    const bool has_z = header_find(header, "z") != TABLE_ABSENT && header_find(header, "x") == TABLE_ABSENT;
    const int bands = (header_find(header, "u|u0|umag") != TABLE_ABSENT && header_find(header, "w") == TABLE_ABSENT) +
                      (header_find(header, "g") != TABLE_ABSENT) + (i != TABLE_ABSENT) + has_z;
    const bool after_g = g != TABLE_ABSENT && g + 1 == r->position;
    const bool has_colour = header_find(header, "u-g|g-r|r-i|g-i|u-g0|g-r0|r-i0|g0-r0") != TABLE_ABSENT;
    const Span rival = other_distance(header);
    if (!span_empty(rival))
        return lines_fail(&header->lines, status,
                          "found the columns r and %s, either of which could be the distance; choose one with "
                          "--columns r=COLUMN",
                          span_show(rival).text);
    if (bands > 1 || after_g || has_colour || i == r->position + 1)
        return lines_fail(&header->lines, status,
                          "found r among photometric bands, where it is a magnitude, expected a distance; if it is "
                          "one, label it \"r [kpc]\" or give --columns r=r");
    if (header_find(header, "g") != TABLE_ABSENT && header_find(header, "mu") == TABLE_ABSENT)
        log_warning("%s:%zu: r is read as a distance in kpc, though beside g it may be a magnitude",
                    header->lines.text->name, header->lines.number);
    return true;
}

static bool add_star(Reader *reader, size_t index, const double *values, const Lines *lines, Status *status)
{
    if (values[R] <= 0.0 && reader->first_unplaced.number == 0)
        reader->first_unplaced = *lines;
    if (fabs(values[B]) > 90.0 && reader->first_off_sky.number == 0)
        reader->first_off_sky = *lines;
    catalogue_set(&reader->stars, index, values[L], values[B], values[R]);
    return index % STARS_PER_BEAT != 0 || pulse_beat(reader->pulse, status);
}

/* Makes room for the stars that are to be read, of `held` in the file. */
static bool settle_count(Reader *reader, size_t held, Status *status)
{
    const Lines *line = &reader->count_line;
    if (reader->counted && held < reader->count)
        return lines_fail(line, status, "found %zu star%s, expected the %zu that this line announces", held,
                          held == 1 ? "" : "s", reader->count);
    if (reader->counted && held > reader->count)
        log_warning("%s:%zu: the count is %zu but there are %zu stars; the rest are left out", line->text->name,
                    line->number, reader->count, held);
    return catalogue_new(&reader->stars, reader->counted ? reader->count : held, status);
}

static bool read_rows(Reader *reader, Table *table, size_t rows, Status *status)
{
    if (!settle_count(reader, rows, status))
        return false;
    size_t width = 0;
    for (size_t i = 0; i < reader->stars.count && table_next(table); i++) {
        double values[TRIPLE];
        if (!table_values(table, values, status) || !add_star(reader, i, values, &table->lines, status))
            return false;
        if (table->named || table->width == width)
            continue;
        if (i > 0)
            return lines_fail(&table->lines, status, "found %zu columns, expected %zu as in the rows above",
                              table->width, width);
        width = table->width;
        if (width > TRIPLE && span_empty(table->places[R].name) && !reader->choices)
            log_warning("%s:%zu: of %zu columns without names, the first three are taken for l, b and r",
                        table->lines.text->name, table->lines.number, width);
    }
    return true;
}

typedef struct {
    size_t rows, fields;
    bool one_width, whole_stars, single_fields; /* of every row */
    Span first;
} Layout;

static Layout layout_of(Table table)
{
    Layout layout = {.one_width = true, .whole_stars = true, .single_fields = true};
    size_t first_width = 0;
    for (; layout.rows <= (size_t)TRIPLE * MAX_STARS && table_next(&table); layout.rows++) {
        Fields fields = table_fields(&table);
        size_t width = 0;
        for (Span field; fields_next(&fields, &field); width += !span_empty(field))
            if (layout.fields + width == 0)
                layout.first = field;
        first_width = layout.rows == 0 ? width : first_width;
        layout.fields += width;
        layout.one_width &= width == first_width;
        layout.whole_stars &= width % TRIPLE == 0;
        layout.single_fields &= width == 1;
    }
    return layout;
}

/* The stock client pays no heed to lines. Its reading is kept wherever the count bears it out. */
static bool is_one_run(const Reader *reader, const Layout *layout)
{
    if (layout->one_width && layout->fields == TRIPLE * layout->rows)
        return false;
    if (layout->fields == TRIPLE * reader->count)
        return !(layout->one_width && layout->rows > reader->count && layout->fields > TRIPLE * layout->rows);
    return layout->single_fields || (layout->whole_stars && layout->rows < reader->count);
}

static bool read_run(Reader *reader, Table *table, size_t field_count, size_t skip, Status *status)
{
    if (!settle_count(reader, field_count / TRIPLE, status))
        return false;
    double values[TRIPLE] = {0.0};
    for (size_t done = 0, end = TRIPLE * reader->stars.count; done < end && table_next(table);) {
        Fields fields = table_fields(table);
        for (Span field; done < end && fields_next(&fields, &field);) {
            if (span_empty(field) || (skip > 0 && skip--))
                continue;
            if (!number_parse(field, &values[done % TRIPLE]) || !isfinite(values[done % TRIPLE]))
                return lines_fail(&table->lines, status, "found %s, expected a finite number", span_show(field).text);
            if (++done % TRIPLE == 0 && !add_star(reader, done / TRIPLE - 1, values, &table->lines, status))
                return false;
        }
    }
    return true;
}

/* The usual file, which is spared a second look at every field. */
static bool is_plain_table(const Reader *reader, Table table, size_t rows)
{
    return table.named || table.converts || reader->choices ||
           (table_next(&table) && fields_count(table.lines.line).count == TRIPLE &&
            (!reader->counted || rows == reader->count));
}

/* A count that takes in a first row of 0 1 2 shows that it is a star, and not a header. */
static bool open_stars(Reader *reader, Table *table, TableFormat *format, const Text *text, Status *status)
{
    if (!table_open(table, text, format, reader, status))
        return false;
    if (!table->header.numbered || !reader->counted || table_count_rows(table, reader->count) + 1 != reader->count)
        return check_r_is_distance(table, status);
    reader->counted = false;
    format->rows_only = true;
    return table_open(table, text, format, reader, status);
}

static bool read_stars(Reader *reader, const Text *text, Status *status)
{
    TableFormat format = {.columns = stars_columns, .choices = reader->choices, .preamble = take_count};
    Table table;
    if (!open_stars(reader, &table, &format, text, status))
        return false;
    const size_t rows = table_count_rows(&table, (size_t)TRIPLE * MAX_STARS);
    if (rows == 0 && !reader->counted)
        return lines_fail(&table.lines, status, "found no stars, expected rows of l, b and r");
    if (rows == 0 || is_plain_table(reader, table, rows))
        return read_rows(reader, &table, rows, status);

    const Layout layout = layout_of(table);
    int64_t count = 0;
    if (!reader->counted && number_parse_whole(layout.first, 0, MAX_STARS, &count) &&
        layout.fields == TRIPLE * (size_t)count + 1)
        return read_run(reader, &table, layout.fields - 1, 1, status);
    if (reader->counted && is_one_run(reader, &layout))
        return read_run(reader, &table, layout.fields, 0, status);
    return read_rows(reader, &table, rows, status);
}

bool stars_reopen(Table *table, TableFormat *format, const Text *text, const char *choices, Status *status)
{
    Reader reader = {0};
    const LogSink *sink = log_redirect(&log_nowhere); /* it has all been said */
    *format = (TableFormat){.columns = stars_columns, .choices = choices, .preamble = take_count};
    const bool ok = open_stars(&reader, table, format, text, status);
    log_redirect(sink);
    return ok;
}

bool stars_parse(Catalogue *out, const Text *text, const char *choices, Pulse pulse, Status *status)
{
    Reader reader = {.pulse = pulse, .choices = choices};
    if (!read_stars(&reader, text, status)) {
        catalogue_free(&reader.stars);
        return false;
    }
    if (reader.first_unplaced.number > 0)
        log_warning("%s:%zu: this star's distance is not positive, so no model has a likelihood", text->name,
                    reader.first_unplaced.number);
    if (reader.first_off_sky.number > 0)
        log_warning("%s:%zu: this star's latitude is beyond 90 degrees; the columns should be l, b and r", text->name,
                    reader.first_off_sky.number);
    *out = reader.stars;
    return true;
}
