#include "nbody/format/bodies.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/base/system.h"
#include "common/text/number.h"
#include "common/text/table.h"

enum { KIND, ID, X, Y, Z, VX, VY, VZ, MASS, BODY_COLUMNS };

static const TableColumn columns[BODY_COLUMNS] = {
    [KIND] = {.names = "type|dark|ignore", .optional = true},
    [ID] = {.names = "id", .optional = true},
    [X] = {.names = "x|pos_x", .unit = "kpc"},
    [Y] = {.names = "y|pos_y", .unit = "kpc"},
    [Z] = {.names = "z|pos_z", .unit = "kpc"},
    [VX] = {.names = "vx|vel_x", .unit = "kpc / Gyr"},
    [VY] = {.names = "vy|vel_y", .unit = "kpc / Gyr"},
    [VZ] = {.names = "vz|vel_z", .unit = "kpc / Gyr"},
    [MASS] = {.names = "mass|m", .unit = MASS_UNIT},
};

/* The first column is a `type` in a manual file (negative: dark) and `ignore` in an output (1: dark). Manual files in
 * circulation head it "ignore" all the same, so that name alone settles nothing. */
typedef struct {
    bool is_output, is_simple; /* by the lines that an output starts with */
    bool seen_negative, seen_zero, seen_positive;
} Evidence;

static bool note_output_line(void *context, const Lines *lines, bool *taken, Status *status)
{
    (void)status;
    Evidence *evidence = context;
    Span key, value, line = lines->line;
    if (span_take(&line, "lbr & xyz")) /* from -b or -x */
        return *taken = true;
    if (!lines_setting(lines, &key, &value))
        return true;
    *taken = span_is(key, "simple_output") || span_is(key, "hasMilkyway") || span_is(key, "centerOfMass") ||
             span_is(key, "cartesian");
    evidence->is_output |= *taken;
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
    if (evidence->is_output && values[KIND] != 0 && values[KIND] != 1)
        return lines_fail(&table->lines, status,
                          "found %s for ignore, expected 0 (light) or 1 (dark) in an output file",
                          number_format(values[KIND]).text);
    return true;
}

/* Until `settle_kinds`, a body's `dark` means that its first column is negative or, if none is, positive. */
static bool read_rows(Table *table, Bodies *bodies, Evidence *evidence, Status *status)
{
    for (size_t i = 0; table_next(table); i++) {
        double values[BODY_COLUMNS] = {[ID] = (double)i + 1};
        if (!table_values(table, values, status) || !check_row(table, values, evidence, status))
            return false;
        const double kind = trunc(values[KIND]);
        if (kind < 0 && !evidence->seen_negative)
            for (size_t earlier = 0; earlier < i; earlier++)
                bodies->items[earlier].dark = false;
        evidence->seen_negative |= kind < 0;
        evidence->seen_zero |= kind == 0;
        evidence->seen_positive |= kind > 0;
        bodies->items[i] = (Body){.position = {values[X], values[Y], values[Z]},
                                  .velocity = {values[VX], values[VY], values[VZ]},
                                  .mass = values[MASS],
                                  .id = (int32_t)values[ID],
                                  .dark = evidence->seen_negative ? kind < 0 : kind > 0};
    }
    return true;
}

static bool settle_kinds(const Table *first_row, Bodies *bodies, const Evidence *evidence, Status *status)
{
    const Span name = first_row->name[KIND];
    if (evidence->seen_negative || !evidence->seen_positive || evidence->is_output || span_is(name, "dark"))
        return true;
    /* An output that has lost its first lines, or been through a spreadsheet, is still told by its header row. */
    const bool spelt_as_output = evidence->seen_zero && span_is(first_row->name[VX], "v_x");
    const bool stock_manual = first_row->header_is_comment && first_row->separator == FIELDS_BLANKS && !spelt_as_output;
    if (span_is(name, "ignore") && !stock_manual)
        return evidence->seen_zero ||
               lines_fail(&first_row->lines, status,
                          "found 1 for ignore in every row, which is light in a manual file and dark in an output; "
                          "name the column type (1: light, -1: dark) or dark (0: light, 1: dark)");
    if (evidence->seen_zero)
        log_warning("%s: types 0 and 1 are both light; if 1 is meant to be dark, name the column dark",
                    first_row->lines.text->name);
    for (size_t i = 0; i < bodies->count; i++)
        bodies->items[i].dark = false;
    return true;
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

bool bodies_parse(Bodies *out, const Text *text, Status *status)
{
    static const TableFormat format = {.columns = columns, .column_count = BODY_COLUMNS, .preamble = note_output_line};
    Evidence evidence = {0};
    Table table;
    EcsvValue output_entry;
    EcsvHeader *header = ecsv_open(text, status);
    const bool ok = header && ecsv_find_entry(header, "simple_output", &output_entry, status);
    ecsv_close(header);
    if (!ok || !table_open(&table, text, &format, &evidence, status))
        return false;
    if (output_entry.found && span_is(table.name[KIND], "ignore"))
        evidence.is_output = true;
    if (evidence.is_output && !evidence.is_simple && span_empty(table.name[X]))
        return lines_fail(&table.lines, status, "found a full body output, expected a header that names each column");

    const Table first_row = table;
    Bodies bodies = {0};
    if (allocate(&table, &bodies, status) && read_rows(&table, &bodies, &evidence, status) &&
        settle_kinds(&first_row, &bodies, &evidence, status)) {
        *out = bodies;
        return true;
    }
    free(bodies.items);
    return false;
}
