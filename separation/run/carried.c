#include "separation/run/carried.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/text/number.h"
#include "common/text/unit.h"
#include "separation/input/stars.h"

/* Each of the first three can hold what those before it can. Only ECSV declares the last. */
typedef enum { CELLS_WHOLE, CELLS_REAL, CELLS_TEXT, CELLS_LOGICAL } CellType;

typedef struct {
    bool is_carried;
    CellType type;
    char name[96], unit[64];
} Column;

struct Carried {
    TableFormat format;
    Table table;
    Column *columns; /* for each field */
    size_t width;
};

/* Identifiers have up to 19 digits, which a double would round, and may start with zeros. */
static CellType type_of(Span cell)
{
    Span digits = cell;
    span_take(&digits, "-");
    const char *end = digits.start;
    while (end < digits.end && char_is_digit(*end))
        end++;
    if (end < digits.end || span_empty(digits))
        return number_parse(cell, &(double){0}) ? CELLS_REAL : CELLS_TEXT;
    const size_t length = span_length(digits);
    const bool fits = length < 19 || (length == 19 && memcmp(digits.start, "9223372036854775807", length) <= 0);
    return fits && (length == 1 || *digits.start != '0') ? CELLS_WHOLE : CELLS_TEXT;
}

static void find_types(Carried *carried)
{
    for (Table rows = carried->table; table_next(&rows);) {
        Fields fields = table_fields(&rows);
        Span cell;
        for (Column *column = carried->columns;
             column < carried->columns + carried->width && fields_next(&fields, &cell); column++)
            if (column->is_carried && !table_is_empty_cell(cell) && type_of(cell) > column->type)
                column->type = type_of(cell);
    }
}

static bool name_column(Column *column, Label label, EcsvHeader *header, Status *status)
{
    EcsvValue type = {0}, unit = {0};
    if (!span_empty(label.text) && !ecsv_find_in_column(header, label.text, "datatype", &type, status))
        return false;
    if (type.found)
        column->type = span_is(type.text, "bool")       ? CELLS_LOGICAL
                       : span_is(type.text, "string")   ? CELLS_TEXT
                       : span_take(&type.text, "float") ? CELLS_REAL
                                                        : CELLS_WHOLE;
    if (!span_empty(label.text) && !ecsv_find_in_column(header, label.text, "unit", &unit, status))
        return false;
    const bool has_own_unit = !unit.found && unit_is_known(unit_parse(label.unit)) && label.text.end[-1] == ']';
    const Span name = has_own_unit ? label.name : label.text, text = has_own_unit ? label.unit : unit.text;
    snprintf(column->name, sizeof column->name - 16, "%.*s", (int)span_length(name),
             span_empty(name) ? "" : name.start);
    snprintf(column->unit, sizeof column->unit, "%.*s", (int)span_length(text), span_empty(text) ? "" : text.start);
    for (char *c = column->name; (c = strpbrk(c, " \t\"#"));)
        *c = '_';
    column->is_carried = *column->name != '\0';
    return true;
}

static bool choose_columns(Carried *carried, const Text *text, Status *status)
{
    const Table *table = &carried->table;
    EcsvHeader *header = ecsv_open(text, status);
    carried->width = table->named ? table->header.width : 0;
    bool ok = header && (carried->columns = array_new(carried->width, sizeof(Column), "columns", status));
    Labels labels = header_labels(&table->header);
    for (Label label; ok && labels_next(&labels, &label) && label.position < carried->width;)
        ok = name_column(&carried->columns[label.position], label, header, status);
    for (size_t i = 0; ok && table->named && i < stars_columns.count; i++)
        carried->columns[table->places[i].position].is_carried = false;
    ecsv_close(header);
    return ok;
}

Carried *carried_open(const Text *text, const char *choices, Status *status)
{
    Carried *carried = array_new(1, sizeof *carried, "columns", status);
    if (!carried || !stars_reopen(&carried->table, &carried->format, text, choices, status) ||
        !choose_columns(carried, text, status)) {
        carried_close(carried);
        return NULL;
    }
    if (carried->width > 0)
        find_types(carried);
    return carried;
}

void carried_close(Carried *carried)
{
    if (carried)
        free(carried->columns);
    free(carried);
}

static bool is_taken(const EcsvTable *table, const char *name)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (strcmp(table->columns[i].name, name) == 0)
            return true;
    return false;
}

bool carried_write_header(Carried *carried, const EcsvTable *table, FILE *file, Status *status)
{
    static const char *const type_names[] = {"int64", "float64", "string", "bool"};
    const size_t most = table->column_count + carried->width;
    EcsvColumn *columns = array_new(most, sizeof *columns, "columns", status);
    const char **types = columns ? array_new(most, sizeof *types, "columns", status) : NULL;
    EcsvTable whole = *table;
    if (types)
        whole.columns = memcpy(columns, table->columns, table->column_count * sizeof *columns);
    for (Column *own = carried->columns; types && own < carried->columns + carried->width; own++) {
        if (!own->is_carried)
            continue;
        char *end = own->name + strlen(own->name);
        for (unsigned twin = 1; is_taken(&whole, own->name); twin++)
            snprintf(end, 16, twin == 1 ? "_input" : "_input_%u", twin);
        types[whole.column_count] = type_names[own->type];
        columns[whole.column_count++] = (EcsvColumn){.name = own->name, .unit = own->unit};
    }
    const bool ok = types != NULL;
    if (ok)
        ecsv_write_typed_header(file, &whole, types);
    free(columns);
    free((void *)types);
    return ok;
}

static bool is_at_star(Table *table, const Catalogue *stars, size_t star)
{
    double values[3];
    return table_values(table, values, &(Status){0}) && values[0] == catalogue_column(stars, STAR_L)[star] &&
           values[1] == catalogue_column(stars, STAR_B)[star] && values[2] == catalogue_column(stars, STAR_R)[star];
}

static void write_cell(const Column *column, Span cell, FILE *file)
{
    double value = 0;
    fputc(' ', file);
    if (column->type == CELLS_TEXT || table_is_empty_cell(cell))
        ecsv_write_text(file, column->type == CELLS_TEXT ? cell : span_of(""));
    else if (column->type != CELLS_REAL)
        fwrite(cell.start, 1, span_length(cell), file);
    else if (number_parse(cell, &value))
        fputs(number_format(value).text, file);
}

void carried_write_cells(Carried *carried, const Catalogue *stars, size_t star, FILE *file)
{
    if (carried->width == 0)
        return;
    while (table_next(&carried->table) && !is_at_star(&carried->table, stars, star))
        continue;
    Fields fields = table_fields(&carried->table);
    for (const Column *column = carried->columns; column < carried->columns + carried->width; column++) {
        Span cell;
        if (!fields_next(&fields, &cell))
            cell = span_of("");
        if (column->is_carried)
            write_cell(column, cell, file);
    }
}
