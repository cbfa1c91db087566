/* Finds each column's field and unit in a line that is known to be the header. */
#include <string.h>

#include "common/text/ecsv.h"
#include "common/text/header.h"
#include "common/text/number.h"
#include "common/text/unit.h"

typedef struct {
    const Header *header;
    Placing placing;
    TableColumns columns;
    const char *choices;
    Place *places;
    EcsvHeader *ecsv;
    Span shared_units; /* a list in which each unit is for the columns that it suits */
    Lines shared_line;
    bool row_aligned;  /* the row of units has one for each field */
    Span remark_label; /* the label that `shared_units` came from, if any */
} Placer;

/* A field that may be the column sought. */
typedef struct {
    Label label;
    Unit unit;
    SpanShown unit_text;
    Lines unit_line;
} Candidate;

static Unit wanted_unit(const TableColumn *column)
{
    return *column->unit ? unit_parse(span_of(column->unit)) : (Unit){UNIT_NUMBER, 1};
}

/* Moves along the row of units to that field, and returns how many it passed. */
static size_t walk_units(const Header *header, size_t position, Span *unit)
{
    const bool delimited = header->separator != FIELDS_BLANKS && span_find(header->units, header->separator);
    Fields fields = fields_of(header->units, header->separator);
    Span list = header->units;
    size_t count = 0;
    for (; delimited ? fields_next(&fields, unit) : unit_next(&list, unit); count++)
        if (count == position)
            return count;
    *unit = (Span){0};
    return delimited && !header->comment ? header->width : count;
}

/* A field's unit may stand in several places, which must agree. Beside a unit, other words in a label are a remark. */
static bool declare(Candidate *candidate, Span text, const Lines *where, Status *status)
{
    const Unit unit = unit_parse(text);
    if (unit.kind == UNIT_NONE)
        return true;
    if (unit_is_known(candidate->unit) && !unit_equals(candidate->unit, unit))
        return lines_fail(where, status, "found the column %s in %s and in %s, expected one unit",
                          span_show(candidate->label.name).text, candidate->unit_text.text, span_show(text).text);
    *candidate = (Candidate){candidate->label, unit, span_show(text), *where};
    return true;
}

static bool read_unit(const Placer *placer, const TableColumn *column, Candidate *candidate, Status *status)
{
    const Header *header = placer->header;
    const Label label = candidate->label;
    if (!column->unit)
        return true;
    Span in_row = {0};
    if (placer->row_aligned)
        walk_units(header, label.position, &in_row);
    EcsvValue in_ecsv = {0};
    const Span own = label.text.start == placer->remark_label.start ? (Span){0} : label.unit;
    return declare(candidate, own, &header->lines, status) && declare(candidate, in_row, &header->units_line, status) &&
           (span_empty(label.text) || ecsv_find_in_column(placer->ecsv, label.text, "unit", &in_ecsv, status)) &&
           declare(candidate, in_ecsv.text, &in_ecsv.where, status);
}

static bool take_shared_unit(const Placer *placer, const TableColumn *column, Candidate *candidate, Status *status)
{
    Span list = placer->shared_units;
    for (Span text; unit_next(&list, &text);) {
        const Unit unit = unit_parse(text);
        if (unit.kind == UNIT_UNKNOWN)
            return lines_fail(&placer->shared_line, status, "found %s, expected a known unit", span_show(text).text);
        if (unit.kind == wanted_unit(column).kind && !declare(candidate, text, &placer->shared_line, status))
            return false;
    }
    return true;
}

static bool settle(const Placer *placer, size_t i, Candidate *candidate, Status *status)
{
    const TableColumn *column = &placer->columns.items[i];
    Place *place = &placer->places[i];
    place->position = candidate->label.position;
    place->label = candidate->label.name;
    if (!column->unit)
        return true;
    if (candidate->unit.kind == UNIT_NONE && !take_shared_unit(placer, column, candidate, status))
        return false;
    const Unit unit = candidate->unit, wanted = wanted_unit(column);
    place->declared = unit.kind != UNIT_NONE;
    if (place->declared && unit.kind != wanted.kind)
        return lines_fail(&candidate->unit_line, status,
                          "found the column %s in %s, expected it in %s or a unit that converts to that",
                          span_show(span_empty(place->label) ? column_name(column) : place->label).text,
                          candidate->unit_text.text, *column->unit ? column->unit : "pure numbers");
    if (place->declared && !unit_equals(unit, wanted)) {
        place->times = unit.size;
        place->over = wanted.size;
    }
    return true;
}

static Label label_at(const Header *header, size_t position)
{
    Labels labels = header_labels(header);
    for (Label label; labels_next(&labels, &label);)
        if (label.position == position)
            return label;
    return (Label){.position = position};
}

static bool place_at(const Placer *placer, size_t i, Label label, Status *status)
{
    Candidate candidate = {.label = label};
    return read_unit(placer, &placer->columns.items[i], &candidate, status) && settle(placer, i, &candidate, status);
}

static bool spelt_alike(Span a, Span b)
{
    return span_length(a) == span_length(b) && !span_empty(a) && memcmp(a.start, b.start, span_length(a)) == 0;
}

/* The label that is spelt most like the user's word. Returns how many are, and so 0 if none is like it. */
static size_t find_chosen(const Header *header, Span word, Label *best)
{
    size_t ties = 0;
    int likest = 1;
    Labels labels = header_labels(header);
    for (Label label; labels_next(&labels, &label);) {
        const int likeness = spelt_alike(word, label.text)   ? 4
                             : spelt_alike(word, label.name) ? 3
                             : name_equals(word, label.text) ? 2
                                                             : name_equals(word, label.name);
        ties = likeness > likest ? 1 : ties + (likeness == likest);
        if (likeness >= likest) {
            likest = likeness;
            *best = label;
        }
    }
    return ties;
}

static bool place_chosen(const Placer *placer, size_t i, ColumnChoice choice, Status *status)
{
    const Header *header = placer->header;
    placer->places[i] = (Place){.position = TABLE_ABSENT, .name = choice.name, .chosen = true};
    if (span_empty(choice.field))
        return true;
    Label label = {0};
    int64_t number;
    const size_t ties = find_chosen(header, choice.field, &label);
    if (ties > 1)
        return lines_fail(&header->lines, status, "--columns: found %zu columns named %s; give the number of one", ties,
                          span_show(choice.field).text);
    if (ties == 1)
        return place_at(placer, i, label, status);
    if (number_parse_whole(choice.field, 1, (int64_t)header->width, &number))
        return place_at(placer, i, label_at(header, (size_t)number - 1), status);
    return lines_fail(&header->lines, status, "--columns: found no column %s among the %zu %s%s",
                      span_show(choice.field).text, header->width,
                      span_empty(header->row) ? "here, which have numbers from 1 and no names" : "of the header ",
                      span_empty(header->row) ? "" : span_show(span_trim(header->row)).text);
}

static bool is_chosen(const Placer *placer, size_t position)
{
    for (size_t i = 0; i < placer->columns.count; i++)
        if (placer->places[i].chosen && placer->places[i].position == position)
            return true;
    return false;
}

/* A unit of the right kind speaks for a field, and one of another kind against it. */
static int standing(const Candidate *candidate, const TableColumn *column)
{
    if (!unit_is_known(candidate->unit))
        return 0;
    return candidate->unit.kind == wanted_unit(column).kind ? 1 : -1;
}

/* Positive if `a` is the likelier, and 0 if nothing decides. A catalogue may have both the latitude b and the
 * magnitude B, so between two spellings of one name the lower case wins. */
static int compare(const Candidate *a, const Candidate *b, const TableColumn *column)
{
    const int by_unit = standing(a, column) - standing(b, column);
    if (by_unit != 0 || !name_equals(a->label.name, b->label.name))
        return by_unit;
    const char first_a = *a->label.name.start, first_b = *b->label.name.start;
    return (first_a == char_lower(first_a)) - (first_b == char_lower(first_b));
}

static bool place_by_name(const Placer *placer, size_t i, Status *status)
{
    const Header *header = placer->header;
    const TableColumn *column = &placer->columns.items[i];
    const Span name = column_name(column);
    Candidate best = {0};
    Label rival = {0};
    Labels labels = header_labels(header);
    for (Label label; labels_next(&labels, &label);) {
        if (!name_among(label.name, column->names)) /* the brackets of "PM (Dec)" are part of its name */
            label = (Label){.text = label.text, .name = label.text, .position = label.position};
        if (!name_among(label.name, column->names) || is_chosen(placer, label.position))
            continue;
        Candidate candidate = {.label = label};
        if (!read_unit(placer, column, &candidate, status))
            return false;
        const int order = span_empty(best.label.name) ? 1 : compare(&candidate, &best, column);
        if (order > 0)
            best = candidate;
        if (order >= 0)
            rival = order == 0 ? label : (Label){0};
    }
    if (!span_empty(rival.name))
        return lines_fail(&header->lines, status,
                          "found two columns named %s and %s, either of which could be %.*s; choose one with "
                          "--columns %.*s=COLUMN",
                          span_show(best.label.text).text, span_show(rival.text).text, (int)span_length(name),
                          name.start, (int)span_length(name), name.start);
    placer->places[i].name = best.label.name;
    if (!span_empty(best.label.name))
        return settle(placer, i, &best, status);
    return column->optional || placer->placing == PLACE_AGREED ||
           lines_fail(&header->lines, status,
                      "found the header %s, expected it to have a column named %s; if another holds that, give "
                      "--columns %.*s=COLUMN",
                      span_show(span_trim(header->row)).text, column->names, (int)span_length(name), name.start);
}

/* The last brackets of a comment may speak for the whole line: "# l b r (degrees)", "# l b r (deg, deg, pc)". */
static void find_shared_units(Placer *placer)
{
    const Header *header = placer->header;
    Span text;
    if (header->units_line.number > 0) {
        placer->row_aligned = walk_units(header, TABLE_ABSENT, &text) == header->width;
        placer->shared_units = placer->row_aligned ? (Span){0} : header->units;
        placer->shared_line = header->units_line;
        return;
    }
    const Label last = label_at(header, header->width - 1);
    Span list = last.unit;
    if (!header->comment || !unit_next(&list, &text))
        return;
    const Unit first = unit_parse(text);
    for (size_t i = 0; i < placer->columns.count; i++) {
        const TableColumn *column = &placer->columns.items[i];
        if (column->unit && header->first[i] == last.position && wanted_unit(column).kind == first.kind &&
            span_empty(list))
            return;
    }
    for (size_t i = 0; i < placer->columns.count; i++) {
        const TableColumn *column = &placer->columns.items[i];
        if (column->unit && header->first[i] < last.position && wanted_unit(column).kind == first.kind &&
            span_empty(label_at(header, header->first[i]).unit) &&
            (last.position == header->first[placer->columns.count - 1] || !span_empty(list))) {
            placer->shared_units = last.unit;
            placer->shared_line = header->lines;
            placer->remark_label = last.text;
        }
    }
}

/* In "x y z (pc)", the unit may be meant for z or for all three. */
static bool check_pair(const Placer *placer, size_t i, size_t j, Status *status)
{
    const TableColumn *a = &placer->columns.items[i], *b = &placer->columns.items[j];
    const Place *p = &placer->places[i], *q = &placer->places[j];
    if (i == j || p->position == TABLE_ABSENT || q->position == TABLE_ABSENT)
        return true;
    if (p->position == q->position)
        return lines_fail(&placer->header->lines, status,
                          "found that column %zu would be both %s and %s; choose each with --columns", p->position + 1,
                          span_show(column_name(a)).text, span_show(column_name(b)).text);
    const bool neighbours = (i + 1 == j || j + 1 == i) && a->unit && b->unit && strcmp(a->unit, b->unit) == 0;
    return !neighbours || p->times == 0 || q->declared || !*a->unit ||
           lines_fail(&placer->header->lines, status,
                      "found a unit other than %s for %s and none for %s, expected a unit for each", a->unit,
                      span_show(column_name(a)).text, span_show(column_name(b)).text);
}

static bool place_all(Placer *placer, Status *status)
{
    const size_t count = placer->columns.count;
    for (size_t i = 0; i < count; i++) {
        ColumnChoice choice;
        placer->places[i] = (Place){.position = TABLE_ABSENT};
        if (column_chosen(placer->choices, &placer->columns.items[i], &choice) &&
            !place_chosen(placer, i, choice, status))
            return false;
    }
    for (size_t i = 0; i < count; i++) {
        const size_t position = placer->header->index_fields + i;
        const bool yields = placer->columns.items[i].optional && position >= placer->header->width;
        if (placer->places[i].chosen)
            continue;
        if (placer->placing != PLACE_IN_ORDER
                ? !place_by_name(placer, i, status)
                : !place_at(placer, i, yields ? (Label){.position = position} : label_at(placer->header, position),
                            status))
            return false;
    }
    for (size_t i = 0; i < count * count; i++)
        if (!check_pair(placer, i / count, i % count, status))
            return false;
    return true;
}

bool header_place(const Header *header, Placing placing, TableColumns columns, const char *choices, Place *places,
                  Status *status)
{
    Placer placer = {.header = header, .placing = placing, .columns = columns, .choices = choices, .places = places};
    find_shared_units(&placer);
    placer.ecsv = ecsv_open(header->lines.text, status);
    const bool ok = placer.ecsv && place_all(&placer, status);
    ecsv_close(placer.ecsv);
    for (size_t i = 0; placing == PLACE_AGREED && i < columns.count; i++)
        places[i].position = i;
    return ok;
}
