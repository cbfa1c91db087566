#include "nbody/format/bodies.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/base/system.h"
#include "common/text/number.h"
#include "nbody/format/body_kinds.h"

enum { KIND, ID, X, Y, Z, VX, VY, VZ, MASS, BODY_COLUMNS };

static const TableColumn columns[BODY_COLUMNS] = {
    [KIND] = {.names = KIND_NAMES, .optional = true, .logical = true},
    [ID] = {.names = "id", .optional = true},
    [X] = {.names = "x|pos_x", .unit = "kpc"},
    [Y] = {.names = "y|pos_y", .unit = "kpc"},
    [Z] = {.names = "z|pos_z", .unit = "kpc"},
    [VX] = {.names = "vx|vel_x", .unit = "kpc / Gyr"},
    [VY] = {.names = "vy|vel_y", .unit = "kpc / Gyr"},
    [VZ] = {.names = "vz|vel_z", .unit = "kpc / Gyr"},
    [MASS] = {.names = "mass|m", .unit = MASS_UNIT},
};

const TableColumns bodies_columns = {columns, BODY_COLUMNS};

typedef struct {
    KindEvidence kinds;
    bool is_simple; /* it says that it is a simple output */
} Evidence;

static bool note_output_line(void *context, const Lines *lines, bool *taken, Status *status)
{
    (void)status;
    Evidence *evidence = context;
    Span key, value, line = lines->line;
    if (span_take(&line, "lbr & xyz") || span_take(&line, "LMC position"))
        return *taken = true;
    if (!lines_setting(lines, &key, &value))
        return true;
    *taken = span_is(key, "simple_output") || span_is(key, "hasMilkyway") || span_is(key, "centerOfMass") ||
             span_is(key, "cartesian") || span_is(key, "hasLMC");
    evidence->kinds.is_output |= *taken;
    evidence->is_simple |= span_is(key, "simple_output") && span_is(value, "1");
    return true;
}

static bool check_row(const Table *table, const double *values, const Evidence *evidence, Status *status)
{
    if (values[MASS] < 0)
        return lines_fail(&table->lines, status, "found the mass %s, expected 0 or more",
                          number_format(values[MASS]).text);
    if (trunc(values[ID]) < INT32_MIN || trunc(values[ID]) > INT32_MAX)
        return lines_fail(&table->lines, status, "found the id %s, expected one that fits in 32 bits",
                          number_format(values[ID]).text);
    if (evidence->kinds.is_output && values[KIND] != 0 && values[KIND] != 1)
        return lines_fail(&table->lines, status,
                          "found %s for ignore, expected 0 (light) or 1 (dark) in an output file",
                          number_format(values[KIND]).text);
    return true;
}

/* Further fields are ignored, as in the stock client. But one more, after what could be a type and an id, may mean that
 * the row starts with an index. */
static void warn_of_index(const Table *table, const double *values)
{
    if (!table->named && table->width == BODY_COLUMNS + 1 && span_empty(table->places[X].name) &&
        !table->places[X].chosen && table->index_fields == 0 && fabs(values[ID]) <= 1 &&
        values[X] == trunc(values[X]) && values[X] >= 0)
        log_warning("%s:%zu: of 10 columns without names, the first nine are taken for type id x y z vx vy vz mass; if "
                    "the first is an index, add a header",
                    table->lines.text->name, table->lines.number);
}

/* Keeps the sign of each body's kind, whose meaning may depend on the rows that follow. */
static bool read_rows(Table *table, Bodies *bodies, signed char *signs, Evidence *evidence, Status *status)
{
    KindEvidence *kinds = &evidence->kinds;
    for (size_t i = 0; table_next(table); i++) {
        double values[BODY_COLUMNS] = {[ID] = (double)i + 1};
        if (!table_values(table, values, status) || !check_row(table, values, evidence, status))
            return false;
        if (i == 0)
            warn_of_index(table, values);
        const double kind = trunc(values[KIND]);
        kinds->least = i == 0 || kind < kinds->least ? kind : kinds->least;
        kinds->most = i == 0 || kind > kinds->most ? kind : kinds->most;
        kinds->seen_zero |= kind == 0;
        kinds->seen_fraction |= kind != values[KIND];
        signs[i] = (signed char)((kind > 0) - (kind < 0));
        bodies->items[i] = (Body){.position = {values[X], values[Y], values[Z]},
                                  .velocity = {values[VX], values[VY], values[VZ]},
                                  .mass = values[MASS],
                                  .id = (int32_t)values[ID]};
    }
    return true;
}

static bool read_bodies(Table *table, Bodies *bodies, Evidence *evidence, Status *status)
{
    Table first_row = *table;
    const Place *kind = &table->places[KIND];
    KindRule rule = DARK_IF_NEGATIVE;
    signed char *signs = array_new(bodies->count, 1, "kinds of bodies", status);
    bool ok = signs && read_rows(table, bodies, signs, evidence, status);
    first_row.had_logical = table->had_logical;
    ok = ok && (!table_has(table, KIND) || kinds_choose_rule(&first_row, kind, &evidence->kinds, &rule, status));
    for (size_t i = 0; ok && i < bodies->count; i++)
        bodies->items[i].dark = kind_is_dark(rule, signs[i]);
    if (ok && !table_has(table, KIND) && !kind->chosen)
        kinds_warn_of_unread_flags(&first_row);
    free(signs);
    return ok;
}

static bool allocate(const Table *table, Bodies *bodies, Status *status)
{
    const Text *text = table->lines.text;
    bodies->count = table_count_rows(table, MAX_BODIES);
    if (bodies->count == 0)
        return lines_fail(&table->lines, status, "found no bodies, expected rows of type id x y z vx vy vz mass");
    if (bodies->count > MAX_BODIES)
        return fail(status, "%s: found more than %d bodies, which is the limit", text->name, MAX_BODIES);
    if ((uint64_t)bodies->count * sizeof(Body) + text->size > system_physical_memory())
        return fail_with(status, ERROR_HOST, "%s: not enough memory for %zu bodies", text->name, bodies->count);
    bodies->items = array_new(bodies->count, sizeof(Body), "bodies", status);
    return bodies->items || fail_within(status, "%s", text->name);
}

bool bodies_parse(Bodies *out, const Text *text, const char *choices, Rules rules, Status *status)
{
    const TableFormat format = {.columns = bodies_columns, .choices = choices, .preamble = note_output_line};
    Evidence evidence = {.kinds.rules = rules};
    Table table;
    EcsvValue output_entry;
    EcsvHeader *header = ecsv_open(text, status);
    const bool ok = header && ecsv_find_entry(header, "simple_output", &output_entry, status);
    ecsv_close(header);
    if (!ok || !table_open(&table, text, &format, &evidence, status))
        return false;
    if (output_entry.found && span_is(table.places[KIND].name, "ignore"))
        evidence.kinds.is_output = true;
    if (evidence.kinds.is_output && !evidence.is_simple && span_empty(table.places[X].name))
        return lines_fail(&table.lines, status, "found a full body output, expected a header that names each column");

    Bodies bodies = {0};
    if (allocate(&table, &bodies, status) && read_bodies(&table, &bodies, &evidence, status)) {
        *out = bodies;
        return true;
    }
    free(bodies.items);
    return false;
}
