#include "nbody/format/histogram.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "common/base/array.h"
#include "common/maths/maths.h"
#include "nbody/format/histogram_columns.h"

enum { ORIGIN_ENTRIES = 14, GRID_ENTRIES = 12, MOST_LISTS = 3 };

/* A line of the comment header, which is also an entry of the ECSV's metadata. */
typedef struct {
    const char *label;
    const char *suffix; /* NULL for a count */
    EcsvEntry entry;
} Fact;

typedef struct {
    Fact items[ORIGIN_ENTRIES];
} Facts;

static Facts facts_of(const HistogramParams *params, const HistogramOrigin *origin)
{
    const double lambda_step = (params->lambda_end - params->lambda_start) / params->lambda_bins;
    const double beta_step = (params->beta_end - params->beta_start) / params->beta_bins;
    return (Facts){{
        {"Lambda Bin size", "", {.key = "lambdaBinSize", .number = lambda_step}},
        {"Beta Bin size", "", {.key = "betaBinSize", .number = beta_step}},
        {"Nbody", NULL, {.key = "nbody", .number = (double)origin->body_count}},
        {"Evolve backward time", "", {.key = "timeBack", .number = origin->time_back}},
        {"Evolve forward time", "", {.key = "timeForward", .number = origin->time_forward}},
        {"Best Likelihood", "", {.key = "bestLikelihood", .number = origin->best_likelihood}},
        {"Timestep", "", {.key = "timestep", .number = origin->timestep}},
        {"Sun GC Dist", "", {.key = "sunGCDist", .number = origin->sun_distance}},
        {"Criterion", "", {.key = "criterion", .text = criterion_name(origin->gravity.criterion)}},
        {"Theta", "", {.key = "openingAngle", .number = origin->gravity.theta}},
        {"Quadrupole Moments", "", {.key = "useQuad", .text = origin->gravity.quadrupoles ? "true" : "false"}},
        {"Eps", "", {.key = "eps", .number = sqrt(origin->gravity.eps2.light)}},
        {"Bar Time Error", "", {.key = "barTimeError", .number = origin->bar_time_error}},
        {"Bar Angle Error", " rad", {.key = "barAngleError", .number = origin->bar_angle_error}},
    }};
}

static void write_names(FILE *file, const Histogram *histogram)
{
    HistogramFields names;
    histogram_fields_name(&names);
    for (size_t i = 0; i < histogram_row_length(histogram->columns); i++)
        fprintf(file, " %s", names.fields[i].name);
    fputc('\n', file);
}

/* The stock client's words. mwahpy knows the line by its first, and that there are averages by their number. */
static void write_titles(FILE *file, const Histogram *histogram)
{
    static const char *const pairs[COLUMNS_WITH_MOTIONS] = {
        "Normalized Counts, Count Error",
        "Beta Dispersion, Beta Dispersion Error",
        "LOS Velocity Dispersion, Velocity Dispersion Error",
        "LOS Velocity, LOS Velocity Error",
        "Beta Average, Beta Average Error",
        "Distance, Distance Error",
        "PM (Dec), PM (Dec) Error",
        "PM (RA), PM (RA) Error",
    };
    fputs("#\n#Column Headers:\n# UseBin, Lambda, Beta", file);
    for (size_t i = 0; i < size_min(histogram->columns, COUNT_OF(pairs)); i++)
        fprintf(file, ", %s", pairs[i]);
    fputs("\n#\n\n", file);
}

/* For a line such as `disk = Disk.freeman{ ... }`, the stock client's `# Primary Disk: Freeman`, which mwahpy reads. */
static void write_part_heading(FILE *file, const char *line)
{
    static const struct {
        const char *start, *label;
    } parts[] = {{"spherical = Spherical.", "Spherical"},
                 {"disk = Disk.", "Primary Disk"},
                 {"disk2 = Disk.", "Secondary Disk"},
                 {"halo = Halo.", "Halo"}};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        Span rest = span_of(line);
        if (!span_take(&rest, parts[i].start))
            continue;
        const char *kind = span_take(&rest, "miyamotoNagai") ? "MiaymotoNagai" : rest.start; /* the stock spelling */
        fprintf(file, "# %s: %c%.*s\n", parts[i].label, toupper((unsigned char)*kind), (int)strcspn(kind + 1, "{"),
                kind + 1);
    }
}

static void write_origin(FILE *file, const HistogramOutput *output)
{
    const HistogramOrigin *origin = output->origin;
    const Facts facts = facts_of(output->params, origin);
    for (const Fact *fact = facts.items; fact < facts.items + ORIGIN_ENTRIES; fact++) {
        if (fact->entry.text)
            fprintf(file, "# %s = %s\n", fact->label, fact->entry.text);
        else if (fact->suffix)
            fprintf(file, "# %s = %f%s\n", fact->label, maths_canonical(fact->entry.number), fact->suffix);
        else
            fprintf(file, "# %s = %.0f\n", fact->label, fact->entry.number);
    }
    fputs("#\n", file);
    for (const char *line = origin->potential; line && *line;) {
        const int length = (int)strcspn(line, "\n");
        write_part_heading(file, line);
        fprintf(file, "#   %.*s\n", length, line);
        line += length + (line[length] == '\n');
    }
}

static void write_comment_header(FILE *file, const Histogram *histogram, const HistogramOutput *output)
{
    const time_t now = time(NULL);
    const struct tm *calendar = gmtime(&now);
    char date[64];
    if (calendar && strftime(date, sizeof date, "%Y-%m-%d %H:%M:%S UTC", calendar) > 0)
        fprintf(file, "#\n# Generated %s\n#\n", date);

    if (histogram->binned_for)
        fprintf(file, "# binnedFor = %" PRIu32 "\n", histogram->binned_for);
    const HistogramParams *p = output->params;
    for (const Vec3 *axis = p->frame.axes.rows; p->frame.is_set && axis < p->frame.axes.rows + 3; axis++)
        fprintf(file, "# An axis of the frame, in ICRS = (%.9f, %.9f, %.9f)\n", axis->x, axis->y, axis->z);
    if (!p->frame.is_set)
        fprintf(file, "# (phi, theta, psi) = (%f, %f, %f)\n", p->phi, p->theta, p->psi);
    fprintf(file, "# (lambdaStart, lambdaCenter, lambdaEnd) = (%f, %f, %f)\n", p->lambda_start,
            (p->lambda_start + p->lambda_end) / 2, p->lambda_end);
    fprintf(file, "# (betaStart, betaCenter, betaEnd) = (%f, %f, %f)\n", p->beta_start,
            (p->beta_start + p->beta_end) / 2, p->beta_end);
    if (output->origin)
        write_origin(file, output);
    write_titles(file, histogram);
}

/* The keys whose values are lists. It points into itself, so it is filled in place. */
typedef struct {
    EcsvEntry entries[MOST_LISTS];
    size_t count;
    double mean[3], error[3];
} Lists;

static void lists_fill(Lists *lists, const Histogram *histogram)
{
    const Vec3 mean = histogram->momentum.mean, error = histogram->momentum.error;
    *lists = (Lists){.mean = {mean.x, mean.y, mean.z}, .error = {error.x, error.y, error.z}};
    if (histogram->has_momentum) {
        lists->entries[lists->count++] = (EcsvEntry){.key = "L", .list = lists->mean, .length = 3};
        lists->entries[lists->count++] = (EcsvEntry){.key = "LErr", .list = lists->error, .length = 3};
    }
    if (histogram->range_limits)
        lists->entries[lists->count++] =
            (EcsvEntry){.key = "EMDRange", .list = histogram->range_limits, .length = histogram->range_limit_count};
}

static void write_lists(FILE *file, const Histogram *histogram)
{
    Lists lists;
    lists_fill(&lists, histogram);
    for (const EcsvEntry *entry = lists.entries; entry < lists.entries + lists.count; entry++) {
        fprintf(file, "%s = {", entry->key);
        for (size_t i = 0; i < entry->length; i++)
            fprintf(file, "%s%f", i ? ", " : "", maths_canonical(entry->list[i]));
        fputs("}\n", file);
    }
}

static void write_stock(FILE *file, const Histogram *histogram, bool tagged)
{
    if (tagged)
        fputs("<histogram>\n", file);
    fprintf(file, "n = %" PRIu64 "\nmassPerParticle = %.15f\ntotalSimulated = %" PRIu64 "\n", histogram->total,
            maths_canonical(histogram->body_mass), histogram->simulated);
    fprintf(file, "lambdaBins = %" PRIu32 "\nbetaBins = %" PRIu32 "\n", histogram->lambda_bins, histogram->beta_bins);
    write_lists(file, histogram);
    if (histogram->columns >= COLUMNS_WITH_MOTIONS)
        fputs("hasPM = 1\n", file);
    if (histogram->columns > COLUMNS_BASIC)
        fputs("!\n", file);
    if (histogram->columns > COLUMNS_WITH_MOTIONS) /* no key tells of further columns, so a header row does */
        write_names(file, histogram);
    for (size_t bin = 0; bin < histogram_size(histogram); bin++) {
        double row[HISTOGRAM_FIELDS];
        histogram_bin_to_row(&histogram->bins[bin], row);
        fprintf(file, "%.0f", row[FIELD_USE]);
        for (size_t i = FIELD_LAMBDA; i < histogram_row_length(histogram->columns); i++)
            fprintf(file, " %12.15f", row[i]);
        fputs((bin + 1) % histogram->beta_bins == 0 ? "\n\n" : "\n", file);
    }
    if (tagged)
        fputs("</histogram>\n", file);
}

static void write_ecsv(FILE *file, const Histogram *histogram, const HistogramOutput *output)
{
    const HistogramOrigin *origin = output->origin;
    const HistogramParams params = output->params ? *output->params : (HistogramParams){0};
    enum { OWN_ENTRIES = 5, ANGLES = 3 };
    EcsvEntry entries[GRID_ENTRIES + ORIGIN_ENTRIES + 2 + MOST_LISTS] = {
        {.key = "n", .number = (double)histogram->total},
        {.key = "massPerParticle", .number = histogram->body_mass},
        {.key = "totalSimulated", .number = (double)histogram->simulated},
        {.key = "lambdaBins", .number = histogram->lambda_bins},
        {.key = "betaBins", .number = histogram->beta_bins},
        {.key = "lambdaStart", .number = params.lambda_start},
        {.key = "lambdaEnd", .number = params.lambda_end},
        {.key = "betaStart", .number = params.beta_start},
        {.key = "betaEnd", .number = params.beta_end},
        {.key = "phi", .number = params.phi},
        {.key = "theta", .number = params.theta},
        {.key = "psi", .number = params.psi},
    };
    size_t count = output->params ? GRID_ENTRIES : OWN_ENTRIES;
    double axes[9];
    memcpy(axes, params.frame.axes.rows, sizeof axes);
    if (params.frame.is_set) {
        count -= ANGLES;
        entries[count++] = (EcsvEntry){.key = "frame", .list = axes, .length = COUNT_OF(axes)};
    }
    if (histogram->binned_for)
        entries[count++] = (EcsvEntry){.key = "binnedFor", .number = histogram->binned_for};
    if (origin) {
        const Facts facts = facts_of(&params, origin);
        for (size_t i = 0; i < ORIGIN_ENTRIES; i++)
            entries[count++] = facts.items[i].entry;
        if (origin->potential)
            entries[count++] = (EcsvEntry){.key = "potential", .text = origin->potential};
    }
    Lists lists;
    lists_fill(&lists, histogram);
    for (size_t i = 0; i < lists.count; i++)
        entries[count++] = lists.entries[i];
    HistogramFields names;
    histogram_fields_name(&names);
    const EcsvTable table = {names.fields, histogram_row_length(histogram->columns), entries, count,
                             output->provenance};
    ecsv_write_header(file, &table);
    for (size_t bin = 0; bin < histogram_size(histogram); bin++) {
        double row[HISTOGRAM_FIELDS];
        histogram_bin_to_row(&histogram->bins[bin], row);
        ecsv_write_row(file, &table, row);
    }
}

void histogram_write(FILE *file, const Histogram *histogram, const HistogramOutput *output)
{
    if (output->ecsv) {
        write_ecsv(file, histogram, output);
        return;
    }
    if (output->params)
        write_comment_header(file, histogram, output);
    write_stock(file, histogram, output->tagged);
}
