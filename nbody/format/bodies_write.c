#include "nbody/format/bodies.h"

#include "common/base/array.h"
#include "common/maths/maths.h"

/* Columns that come and go together. */
typedef enum { BASIC, FROM_SUN, MOTIONS, IN_FRAME, ICRS, GROUPS } Group;

/* One body's numbers, whichever of them the output has. */
typedef struct {
    double ignore, id, mass;
    Vec3 position, velocity;
    Observables seen;
    Astrometry icrs;
} Record;

typedef struct {
    EcsvColumn column;
    size_t offset; /* in a Record */
    Group group;
} BodyColumn;

#define AT(member) offsetof(Record, member)
static const BodyColumn body_columns[] = {
    {{"ignore", NULL, "0 for a light body, 1 for a dark one", true}, AT(ignore), BASIC},
    {{"id", NULL, NULL, true}, AT(id), BASIC},
    {{"x", "kpc", "Galactocentric; the Sun is at negative x", false}, AT(position.x), BASIC},
    {{"y", "kpc", NULL, false}, AT(position.y), BASIC},
    {{"z", "kpc", NULL, false}, AT(position.z), BASIC},
    {{"l", "deg", "Galactic longitude", false}, AT(seen.l), FROM_SUN},
    {{"b", "deg", "Galactic latitude", false}, AT(seen.b), FROM_SUN},
    {{"r", "kpc", "Distance from the Sun", false}, AT(seen.distance), FROM_SUN},
    {{"v_x", "kpc / Gyr", NULL, false}, AT(velocity.x), BASIC},
    {{"v_y", "kpc / Gyr", NULL, false}, AT(velocity.y), BASIC},
    {{"v_z", "kpc / Gyr", NULL, false}, AT(velocity.z), BASIC},
    {{"mass", MASS_UNIT, "In simulation units, in which G = 1", false}, AT(mass), BASIC},
    {{"v_los", "kpc / Gyr", "Line-of-sight velocity in the Galaxy's rest frame", false}, AT(seen.vlos), FROM_SUN},
    {{"pmra", "mas / yr", "Proper motion in right ascension, times cos(dec)", false}, AT(seen.pm_ra), MOTIONS},
    {{"pmdec", "mas / yr", "Proper motion in declination", false}, AT(seen.pm_dec), MOTIONS},
    {{"Lambda", "deg", "Longitude along the stream", false}, AT(seen.lambda), IN_FRAME},
    {{"Beta", "deg", "Latitude across the stream", false}, AT(seen.beta), IN_FRAME},
    {{"ra", "deg", "This and the next five are ICRS, as SkyCoord takes them", false}, AT(icrs.ra), ICRS},
    {{"dec", "deg", NULL, false}, AT(icrs.dec), ICRS},
    {{"distance", "kpc", NULL, false}, AT(icrs.distance), ICRS},
    {{"pm_ra_cosdec", "mas / yr", NULL, false}, AT(icrs.pm_ra), ICRS},
    {{"pm_dec", "mas / yr", NULL, false}, AT(icrs.pm_dec), ICRS},
    {{"radial_velocity", "km / s", "Relative to the Sun", false}, AT(icrs.radial_velocity), ICRS},
};
enum { MOST_COLUMNS = COUNT_OF(body_columns), WHOLE_COLUMNS = 2 };
_Static_assert((int)MOST_COLUMNS == (int)BODY_OUTPUT_COLUMNS, "a layout has room for every column");

static bool is_full(const BodiesOutput *output)
{
    return output->former == FORMER_NONE && !output->simple;
}

bool bodies_need_frame(const BodiesOutput *output)
{
    return is_full(output) || output->lambda_beta;
}

BodiesLayout bodies_layout(const BodiesOutput *output)
{
    const bool has[GROUPS] = {[BASIC] = true,
                              [FROM_SUN] = is_full(output) || output->former == FORMER_LBR_CARTESIAN,
                              [MOTIONS] = is_full(output),
                              [IN_FRAME] = bodies_need_frame(output) && output->params,
                              [ICRS] = output->ecsv};
    BodiesLayout layout = {.observer = observer_make(output->sun, output->params), .has_icrs = output->ecsv};
    for (size_t i = 0; i < MOST_COLUMNS; i++) {
        if (has[body_columns[i].group]) {
            layout.is_observed |= body_columns[i].group != BASIC && body_columns[i].group != ICRS;
            layout.columns[layout.count] = body_columns[i].column;
            layout.offsets[layout.count++] = body_columns[i].offset;
        }
    }
    return layout;
}

void bodies_row(const BodiesLayout *layout, const Body *body, double *values)
{
    Record record = {body->dark, body->id, body->mass, body->position, body->velocity, .seen = {0}};
    if (layout->is_observed)
        record.seen = observe(&layout->observer, body->position, body->velocity);
    if (layout->has_icrs)
        record.icrs = astrometry_of(&layout->observer, body->position, body->velocity);
    for (size_t i = 0; i < layout->count; i++)
        values[i] = maths_canonical(*(const double *)((const char *)&record + layout->offsets[i]));
}

static void write_centre(FILE *file, const char *name, Vec3 moment, double mass)
{
    const double divisor = mass != 0 ? mass : 1;
    fprintf(file, "%s = %f, %f, %f,", name, maths_canonical(moment.x / divisor), maths_canonical(moment.y / divisor),
            maths_canonical(moment.z / divisor));
}

static void write_stock_header(FILE *file, const Bodies *bodies, const BodiesOutput *output, const BodiesLayout *layout)
{
    Vec3 moment = {0}, momentum = {0};
    double mass = 0;
    for (const Body *body = bodies->items; body < bodies->items + bodies->count; body++) {
        moment = vec3_add(moment, vec3_scale(body->mass, body->position));
        momentum = vec3_add(momentum, vec3_scale(body->mass, body->velocity));
        mass += body->mass;
    }
    if (output->former == FORMER_NONE)
        fprintf(file, "simple_output = %d\n", output->simple);
    else
        fprintf(file, "cartesian    = %d\nlbr & xyz    = %d\n", output->former == FORMER_CARTESIAN,
                output->former == FORMER_LBR_CARTESIAN);
    fprintf(file, "hasMilkyway  = %d\n", output->has_milky_way);
    write_centre(file, "centerOfMass", moment, mass);
    write_centre(file, "   centerOfMomentum", momentum, mass);
    if (output->has_lmc) {
        write_centre(file, "\nLMC position", output->lmc_position, 1);
        write_centre(file, "   LMC velocity", output->lmc_velocity, 1);
        fputc(' ', file);
    }
    fputs("\n# ignore \t id", file);
    for (size_t i = WHOLE_COLUMNS; i < layout->count; i++)
        fprintf(file, " %22s", layout->columns[i].name);
    fputc('\n', file);
}

static void write_stock_row(FILE *file, const double *values, size_t count)
{
    fprintf(file, "%8.0f, %8.0f", values[0], values[1]);
    for (size_t i = WHOLE_COLUMNS; i < count; i++)
        fprintf(file, ", %22.15f", values[i]);
    fputc('\n', file);
}

void bodies_write(FILE *file, const Bodies *bodies, const BodiesOutput *output)
{
    const BodiesLayout layout = bodies_layout(output);
    const Vec3 at = output->lmc_position, moving = output->lmc_velocity;
    enum { LMC_ENTRIES = 2 };
    const EcsvEntry entries[] = {
        {.key = "simple_output", .number = !is_full(output)},
        {.key = "hasMilkyway", .number = output->has_milky_way},
        {.key = "time_gyr", .number = output->time},
        {.key = "sunGCDist", .number = output->sun.distance},
        {.key = "galactocentric", .text = output->sun.convention == GALACTOCENTRIC_ASTROPY ? "astropy" : "stock"},
        {.key = "LMCposition", .list = (const double[]){at.x, at.y, at.z}, .length = 3},
        {.key = "LMCvelocity", .list = (const double[]){moving.x, moving.y, moving.z}, .length = 3},
    };
    const size_t entry_count = COUNT_OF(entries) - (output->has_lmc ? 0 : LMC_ENTRIES);
    const EcsvTable table = {layout.columns, layout.count, entries, entry_count, output->provenance};
    const bool tagged = output->tagged && !output->ecsv;
    if (tagged)
        fputs("<bodies>\n", file);
    if (output->ecsv)
        ecsv_write_header(file, &table);
    else
        write_stock_header(file, bodies, output, &layout);

    for (const Body *body = bodies->items; body < bodies->items + bodies->count && !ferror(file); body++) {
        double values[MOST_COLUMNS] = {0};
        bodies_row(&layout, body, values);
        if (output->ecsv)
            ecsv_write_row(file, &table, values);
        else
            write_stock_row(file, values, layout.count);
    }
    if (tagged)
        fputs("</bodies>\n", file);
}
