#include "separation/run/labels.h"

#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/output.h"
#include "common/maths/maths.h"
#include "separation/likelihood/membership.h"
#include "separation/model/sky.h"
#include "separation/model/sum.h"
#include "separation/run/carried.h"

#define PLOT_ORIGIN_MAGNITUDE 11.0

enum { COLUMN_L, COLUMN_B, COLUMN_R, COLUMN_MU, COLUMN_NU, COLUMN_G, COLUMN_LABEL, FIXED_COLUMNS };
enum { STARS_PER_BEAT = 1024 };

typedef struct {
    Sum expected;
    size_t labelled;
    char column_name[32];
} Tally;

typedef struct {
    Labeller *labeller;
    size_t components;
    Frame frame;
    Vec3 rotation[3];
    Membership *membership;
    Tally *tallies;
    double *row; /* the fixed columns, then the probabilities */
    EcsvColumn *columns;
    EcsvTable table; /* without columns for the stock format */
    Carried *carried;
    FILE *file;
} Drawing;

/* The rotation about p x z that takes the unit vector p to z (Rodrigues). */
static void rotation_to_z(Vec3 p, Vec3 rows[3])
{
    const double k = 1.0 / (1.0 + p.z);
    rows[0] = vec3(1.0 - k * p.x * p.x, -k * p.x * p.y, -p.x);
    rows[1] = vec3(-k * p.x * p.y, 1.0 - k * p.y * p.y, -p.y);
    rows[2] = p;
}

static bool write_ecsv_header(Drawing *drawing, Status *status)
{
    static const EcsvColumn fixed[FIXED_COLUMNS] = {
        {"l", "deg", "Galactic longitude", false},
        {"b", "deg", "Galactic latitude", false},
        {"r", "kpc", "distance at absolute magnitude 4.2", false},
        {"mu", "deg", "angle along the stripe", false},
        {"nu", "deg", "angle across the stripe", false},
        {"g", "mag", "apparent magnitude", false},
        {"label", NULL, "the stream drawn at random for this star, or 0 for the background", true},
    };
    memcpy(drawing->columns, fixed, sizeof fixed);
    for (size_t j = 0; j < drawing->components; j++) {
        char *name = drawing->tallies[j].column_name;
        snprintf(name, sizeof drawing->tallies[j].column_name, "p_stream_%zu", j);
        drawing->columns[FIXED_COLUMNS + j] =
            (EcsvColumn){.name = j == 0 ? "p_background" : name, .description = "probability of membership"};
    }
    const EcsvEntry wedge = {.key = "wedge", .number = drawing->labeller->survey->wedge};
    drawing->table = (EcsvTable){.columns = drawing->columns,
                                 .column_count = FIXED_COLUMNS + drawing->components,
                                 .provenance = drawing->labeller->provenance};
    EcsvTable header = drawing->table;
    header.entries = &wedge;
    header.entry_count = 1;
    drawing->carried = carried_open(drawing->labeller->star_text, drawing->labeller->columns, status);
    return drawing->carried && carried_write_header(drawing->carried, &header, drawing->file, status);
}

static void write_star(const Drawing *drawing, size_t star, size_t label)
{
    const Catalogue *stars = drawing->labeller->stars;
    const Vec3 n = catalogue_direction(stars, star);
    const double r = catalogue_column(stars, STAR_R)[star], magnitude = maths_canonical(sky_magnitude(r));
    if (!drawing->table.columns) {
        fprintf(drawing->file, "%zu", label);
        for (size_t i = 0; i < 3; i++)
            fprintf(drawing->file, " %f",
                    maths_canonical((magnitude - PLOT_ORIGIN_MAGNITUDE) * vec3_dot(drawing->rotation[i], n)));
        fputc('\n', drawing->file);
        return;
    }
    double *row = drawing->row;
    row[COLUMN_L] = catalogue_column(stars, STAR_L)[star];
    row[COLUMN_B] = catalogue_column(stars, STAR_B)[star];
    row[COLUMN_R] = r;
    double place[AXES];
    catalogue_locate(stars, star, drawing->labeller->survey, &drawing->frame, place);
    row[COLUMN_MU] = place[AXIS_MU];
    row[COLUMN_NU] = place[AXIS_NU];
    row[COLUMN_G] = magnitude;
    row[COLUMN_LABEL] = (double)label;
    ecsv_write_numbers(drawing->file, &drawing->table, row, drawing->table.column_count);
    carried_write_cells(drawing->carried, stars, star, drawing->file);
    fputc('\n', drawing->file);
}

static bool draw_all(Drawing *drawing, Status *status)
{
    Labeller *labeller = drawing->labeller;
    double *probabilities = drawing->row + FIXED_COLUMNS;
    for (size_t star = 0; star < labeller->stars->count; star++) {
        if (star % STARS_PER_BEAT == 0 && !pulse_beat(labeller->pulse, status))
            return false;
        membership_of(drawing->membership, star, probabilities);
        const double draw = random_open_open(&labeller->random);
        double reached = 0.0;
        size_t label = 0;
        for (size_t j = 1; j < drawing->components; j++) {
            sum_add(&drawing->tallies[j].expected, probabilities[j]);
            reached += probabilities[j];
            if (label == 0 && draw <= reached)
                label = j;
        }
        drawing->tallies[label].labelled++;
        if (drawing->file)
            write_star(drawing, star, label);
    }
    return true;
}

static bool draw_into(Drawing *drawing, const char *path, Status *status)
{
    Output output;
    if (!output_open(&output, path, status))
        return false;
    drawing->file = output.file;
    if ((!ecsv_wanted(path) || write_ecsv_header(drawing, status)) && draw_all(drawing, status))
        return output_close(&output, status);
    output_discard(&output);
    return false;
}

/* The stock client's layout, which scripts read. It counts streams from 0. */
static void print_statistics(const Drawing *drawing, const double *integrals, FILE *out)
{
    const size_t streams = drawing->components - 1, stars = drawing->labeller->stars->count;
    fputs("\nTransformation matrix:\n", out);
    for (size_t i = 0; i < 3; i++)
        fprintf(out, "\t%f %f %f\n", drawing->rotation[i].x, drawing->rotation[i].y, drawing->rotation[i].z);
    fprintf(out, "==============================================\nbint: %f\n", integrals[0]);
    for (size_t j = 0; j < streams; j++)
        fprintf(out, "sint[%zu]: %f\n", j, integrals[j + 1]);
    for (size_t j = 0; j < streams; j++)
        fprintf(out, "epsilon_s[%zu]: %f\n", j, maths_canonical(membership_share(drawing->membership, j + 1)));
    fprintf(out, "epsilon_b:    %f\n%zu total stars\n", membership_share(drawing->membership, 0), stars);
    for (size_t j = 0; j < streams; j++) {
        const double expected = maths_canonical(sum_value(drawing->tallies[j + 1].expected));
        fprintf(out, "%f in stream[%zu] (%f%%)\n", expected, j, maths_canonical(100.0 * expected / (double)stars));
    }
    for (size_t j = 0; j < streams; j++)
        fprintf(out, "%zu stars separated into stream\n", drawing->tallies[j + 1].labelled);
}

bool labels_draw(Labeller *labeller, const Model *model, const double *integrals, const char *path, FILE *statistics,
                 Status *status)
{
    Drawing drawing = {
        .labeller = labeller, .components = model->stream_count + 1, .frame = sky_frame(labeller->survey->wedge)};
    rotation_to_z(sky_from_survey(&drawing.frame, 0.0, 90.0), drawing.rotation);
    drawing.membership = membership_new(labeller->survey, model, integrals, labeller->stars, labeller->backend, status);
    drawing.tallies = array_new(drawing.components, sizeof(Tally), "components", status);
    drawing.row = array_new(FIXED_COLUMNS + drawing.components, sizeof(double), "columns", status);
    drawing.columns = array_new(FIXED_COLUMNS + drawing.components, sizeof(EcsvColumn), "columns", status);
    const bool ok = drawing.membership && drawing.tallies && drawing.row && drawing.columns &&
                    (path ? draw_into(&drawing, path, status) : draw_all(&drawing, status));
    if (ok)
        print_statistics(&drawing, integrals, statistics);
    membership_free(drawing.membership);
    carried_close(drawing.carried);
    free(drawing.tallies);
    free(drawing.row);
    free(drawing.columns);
    return ok;
}
