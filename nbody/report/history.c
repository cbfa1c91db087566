#include <stdio.h>

#include "nbody/report/report.h"

#define SOLAR_MASSES 222288.47 /* in the unit of mass */

enum { MOST_FRAMES = FILM_INTERVALS + 1 };

typedef struct {
    size_t count;
    double times[MOST_FRAMES];
} Timeline;

static void start_chart(Report *report, const Timeline *timeline, const char *title, ReportAxis y)
{
    report_chart(report, title, (ReportAxis){"Time", "Gyr", timeline->times[0], timeline->times[timeline->count - 1]},
                 y);
}

static void add_line(Report *report, const Timeline *timeline, const char *name, unsigned colour, const double *values)
{
    const SeriesStyle style = timeline->count > 1 ? SERIES_LINE : SERIES_POINTS;
    report_series(report, &(ReportSeries){name, style, colour, false, timeline->count, timeline->times, values, NULL});
}

static void add_masses(Report *report, const Film *film, const Timeline *timeline)
{
    double light[MOST_FRAMES], dark[MOST_FRAMES];
    for (size_t f = 0; f < timeline->count; f++) {
        light[f] = 100.0 * film->frames[f].remnant.light_mass / film->light_mass;
        dark[f] = 100.0 * film->frames[f].remnant.dark_mass / film->dark_mass;
    }
    start_chart(report, timeline, "Bound mass", (ReportAxis){"Share still bound", "%", -2.0, 104.0});
    char name[64];
    snprintf(name, sizeof name, "stars (of %.3g M☉)", SOLAR_MASSES * film->light_mass);
    if (film->light_mass > 0.0)
        add_line(report, timeline, name, 1, light);
    snprintf(name, sizeof name, "dark matter (of %.3g M☉)", SOLAR_MASSES * film->dark_mass);
    if (film->dark_mass > 0.0)
        add_line(report, timeline, name, COLOUR_TEXT, dark);
}

static void add_energies(Report *report, const Film *film, const Timeline *timeline, bool whole)
{
    double kinetic[MOST_FRAMES], potential[MOST_FRAMES], total[MOST_FRAMES];
    for (size_t f = 0; f < timeline->count; f++) {
        const Energy energy = whole ? film->frames[f].remnant.whole : film->frames[f].remnant.energy;
        kinetic[f] = SOLAR_MASSES * energy.kinetic;
        potential[f] = SOLAR_MASSES * energy.potential;
        total[f] = kinetic[f] + potential[f];
    }
    start_chart(report, timeline, whole ? "Energy of all bodies" : "Energy of the bound part",
                (ReportAxis){.label = "Energy", .unit = "M☉ kpc²/Gyr²"});
    add_line(report, timeline, "kinetic", 2, kinetic);
    add_line(report, timeline, "potential", 1, potential);
    add_line(report, timeline, "total", COLOUR_TEXT, total);
}

static void add_orbits(Report *report, const Film *film, const Timeline *timeline)
{
    double dwarf[MOST_FRAMES], furthest = 0.0;
    for (size_t f = 0; f < timeline->count; f++) {
        dwarf[f] = vec3_length(film->frames[f].remnant.centre);
        furthest = dwarf[f] > furthest ? dwarf[f] : furthest;
    }
    start_chart(report, timeline, "Distance from the Galactic centre",
                (ReportAxis){"Distance", "kpc", 0.0, 1.08 * furthest});
    add_line(report, timeline, "the bound part", 1, dwarf);
}

void report_history(Report *report, const Film *film, bool has_field)
{
    if (film->frame_count == 0)
        return;
    Timeline timeline = {.count = film->frame_count};
    for (size_t f = 0; f < timeline.count; f++)
        timeline.times[f] = film->frames[f].time;

    report_section(report, "The dwarf over time");
    report_note(report,
                "A body is bound if it is too slow to escape from the other bound ones. Energies are internal: motion "
                "about the centre of mass, and the bodies' pull on one another.%s",
                film->count < film->body_count ? " All are estimates from the sample above." : "");
    add_masses(report, film, &timeline);
    add_energies(report, film, &timeline, false);
    if (has_field || film->context.lmc)
        add_orbits(report, film, &timeline);
    else
        add_energies(report, film, &timeline, true);
}
