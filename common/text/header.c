#include "common/text/header.h"

#include <math.h>
#include <string.h>

#include "common/base/array.h"
#include "common/text/ecsv.h"
#include "common/text/number.h"

enum { WIDEST_HEADER = 4096, LONGEST_HEADER = 1 << 16, LONGEST_NAME = 64 };

/* The units that a column could be in by mistake. Each entry lists the spellings of one. */
static const char *const units[] = {
    "deg|degree|degrees|\xc2\xb0|\xb0",
    "rad|radian|radians",
    "hourangle",
    "arcmin",
    "arcsec",
    "mas",
    "kpc|kiloparsec",
    "pc|parsec",
    "Mpc",
    "lyr|ly",
    "AU",
    "km",
    "mag",
    "kpc/Gyr|kpc Gyr-1",
    "kpc/Myr|kpc Myr-1",
    "pc/Myr|pc Myr-1",
    "km/s|km s-1",
    "m/s|m s-1",
    "mas/yr|mas yr-1",
    "arcsec/yr|arcsec yr-1",
    "solMass|Msun|Msol",
    "kg",
};

static bool counts_in_name(char c)
{
    return char_is_letter(c) || char_is_digit(c) || (unsigned char)c >= 0x80;
}

static bool same_name(Span a, Span b)
{
    for (;; a.start++, b.start++) {
        while (!span_empty(a) && !counts_in_name(*a.start))
            a.start++;
        while (!span_empty(b) && !counts_in_name(*b.start))
            b.start++;
        if (span_empty(a) || span_empty(b))
            return span_empty(a) && span_empty(b);
        if (char_lower(*a.start) != char_lower(*b.start))
            return false;
    }
}

/* Where the name stands among "one|two|three", from 0; or TABLE_ABSENT. */
static size_t rank_among(const char *names, Span name)
{
    for (size_t rank = 0; *names && span_length(name) <= LONGEST_NAME; rank++) {
        const Span choice = {names, names + strcspn(names, "|")};
        if (same_name(choice, name))
            return rank;
        names = choice.end + (*choice.end == '|');
    }
    return TABLE_ABSENT;
}

static const char *known_unit(Span unit)
{
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (rank_among(units[i], unit) != TABLE_ABSENT)
            return units[i];
    return NULL;
}

/* Astropy cuts the scale of a unit such as "222288.47 solMass" to six digits when it saves a table. */
static bool same_unit(Span found, Span wanted)
{
    Span scales[2], bases[2];
    double a, b;
    if (span_cut(found, ' ', &scales[0], &bases[0]) && span_cut(wanted, ' ', &scales[1], &bases[1]) &&
        number_parse(scales[0], &a) && number_parse(scales[1], &b))
        return fabs(a - b) <= 1e-5 * b && same_name(bases[0], bases[1]);
    return same_name(found, wanted);
}

Span header_column_name(const TableColumn *column)
{
    return (Span){column->names, column->names + strcspn(column->names, "|")};
}

/* "r [kpc]", "r (kpc)", "r/kpc" and "r_kpc" each have a name and a unit. */
static void split_label(Span label, Span *name, Span *unit)
{
    if (span_cut(label, '[', name, unit) || span_cut(label, '(', name, unit)) {
        unit->end -= !span_empty(*unit) && (unit->end[-1] == ']' || unit->end[-1] == ')');
        return;
    }
    for (const char *c = label.start; c < label.end; c++) {
        *name = (Span){label.start, c};
        *unit = (Span){c + 1, label.end};
        if ((*c == '_' || *c == '/' || *c == ' ') && known_unit(*unit))
            return;
    }
    *name = label;
    *unit = (Span){0};
}

static void place_name(Header *header, size_t *ranks, Span name, Span unit, const TableFormat *format)
{
    for (size_t i = 0; i < format->column_count; i++) {
        /* A catalogue may well have both b and B, so the letter case settles a tie. */
        const char *names = format->columns[i].names;
        size_t rank = rank_among(names, name);
        if (rank == TABLE_ABSENT)
            continue;
        rank = 2 * rank + (*name.start != *names);
        if (rank == ranks[i])
            header->repeated = name;
        if (rank < ranks[i]) {
            ranks[i] = rank;
            header->position[i] = header->width;
            header->name[i] = name;
            header->unit[i] = unit;
        }
    }
}

static Header read_with(Span row, char separator, const TableFormat *format)
{
    Header header = {.row = row, .separator = separator};
    size_t ranks[TABLE_MAX_COLUMNS];
    for (size_t i = 0; i < TABLE_MAX_COLUMNS; i++)
        header.position[i] = ranks[i] = TABLE_ABSENT;

    Fields fields = fields_of(row, separator);
    fields.plain = separator == FIELDS_BLANKS ? 0 : WIDEST_HEADER;
    for (Span label, name, unit; header.width < WIDEST_HEADER && fields_next(&fields, &label);) {
        split_label(label, &name, &unit);
        if (separator == FIELDS_BLANKS && span_empty(name) && !span_empty(unit)) { /* the unit of "r [kpc]" */
            for (size_t i = 0; i < format->column_count; i++)
                if (header.width > 0 && header.position[i] == header.width - 1)
                    header.unit[i] = unit;
            continue;
        }
        if (!span_empty(name))
            place_name(&header, ranks, name, unit, format);
        header.words += !span_empty(label) && !char_is_digit(label.end[-1]);
        header.width++;
    }
    for (size_t i = 0; i < format->column_count; i++) {
        header.found += header.position[i] != TABLE_ABSENT;
        header.missing += header.position[i] == TABLE_ABSENT && !format->columns[i].optional;
    }
    return header;
}

/* Blanks yield to a separator that does as well: they may also stand within names. */
Header header_read(const Lines *lines, Span row, const TableFormat *format)
{
    row.end = row.start + size_min(span_length(row), LONGEST_HEADER);
    Header best = read_with(row, FIELDS_BLANKS, format);
    for (const char *separator = FIELDS_SEPARATORS; *separator; separator++) {
        if (*separator == FIELDS_BLANKS || !span_find(span_trim(row), *separator))
            continue;
        const Header header = read_with(row, *separator, format);
        if (header.found >= best.found)
            best = header;
    }
    best.lines = *lines;
    return best;
}

bool header_take_units(Header *header, const Lines *lines, const TableFormat *format)
{
    Header with_units = *header;
    size_t known = 0, others = 0;
    Fields fields = fields_of(lines->whole, header->separator);
    fields.plain = header->width;
    Span field;
    for (size_t position = 0; position < header->width && fields_next(&fields, &field); position++) {
        others += !span_empty(field) && !span_is(field, "-") && !known_unit(field);
        for (size_t i = 0; i < format->column_count; i++) {
            if (header->position[i] == position && known_unit(field)) {
                with_units.unit[i] = field;
                known++;
            }
        }
    }
    if (known < 2 && others > 0)
        return false;
    *header = with_units;
    return true;
}

static bool check_column(const Header *header, size_t i, const TableColumn *column, EcsvHeader *ecsv, Status *status)
{
    if (header->position[i] == TABLE_ABSENT)
        return column->optional ||
               lines_fail(&header->lines, status, "found the header %s, expected it to have a column named %s",
                          span_show(span_trim(header->row)).text, column->names);
    if (!column->unit || !*column->unit)
        return true;
    EcsvValue unit;
    if (!ecsv_find_unit(ecsv, header->name[i], &unit, status))
        return false;
    if (!unit.found)
        unit = (EcsvValue){.text = header->unit[i], .where = header->lines};
    const char *known = known_unit(unit.text);
    const bool other = known ? known != known_unit(span_of(column->unit)) : unit.found && !span_empty(unit.text);
    return !other || same_unit(unit.text, span_of(column->unit)) ||
           lines_fail(&unit.where, status, "found the column %s in %s, expected it in %s",
                      span_show(header->name[i]).text, span_show(unit.text).text, column->unit);
}

bool header_check(const Header *header, const TableFormat *format, Status *status)
{
    if (!span_empty(header->repeated))
        return lines_fail(&header->lines, status, "found two columns named %s, expected one",
                          span_show(header->repeated).text);
    EcsvHeader *ecsv = ecsv_open(header->lines.text, status);
    bool ok = ecsv;
    for (size_t i = 0; ok && i < format->column_count; i++)
        ok = check_column(header, i, &format->columns[i], ecsv, status);
    ecsv_close(ecsv);
    return ok;
}
