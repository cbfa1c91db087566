#include "common/driver/progress.h"

#include <math.h>
#include <stdio.h>

#include "common/base/system.h"

enum { BAR_WIDTH = 24 };

/* A line that wrapped could not be drawn over, so a narrow terminal is made to cut it short. */
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"
#define CLEAR_REST "\033[K"

Progress progress_start(double fraction, double now)
{
    /* The first line is due at once, so that whoever waits for it knows that the work has begun. */
    return (Progress){system_is_terminal(stdout), now, fraction, -INFINITY, fraction};
}

bool progress_is_due(const Progress *progress, double fraction, double now)
{
    const double waited = now - progress->shown_time;
    if (progress->terminal)
        return waited >= 0.2;
    return waited >= 30 || (waited >= 1 && fraction - progress->shown_fraction >= 0.05);
}

static void print_duration(double seconds)
{
    const long whole = (long)fmin(seconds + 0.5, 1e9);
    if (whole >= 3600)
        printf("%ld:%02ld:%02ld", whole / 3600, whole / 60 % 60, whole % 60);
    else
        printf("%ld:%02ld", whole / 60, whole % 60);
}

void progress_show(Progress *progress, double fraction, const char *detail, double now)
{
    const double elapsed = now - progress->start_time, gained = fraction - progress->start_fraction;

    if (progress->terminal) {
        fputs(WRAP_OFF "\r[", stdout);
        for (int i = 0; i < BAR_WIDTH; i++)
            putchar(i + 1 <= fraction * (double)BAR_WIDTH ? '#' : '.');
        fputs("] ", stdout);
    }
    printf("%5.1f%%  ", floor(1000 * fraction) / 10);
    if (fraction < 1 && gained > 0) {
        print_duration(elapsed * (1 - fraction) / gained);
        fputs(" left", stdout);
    } else {
        print_duration(elapsed);
        fputs(" taken", stdout);
    }
    printf("%s%s%s", *detail ? "  " : "", detail, progress->terminal ? CLEAR_REST WRAP_ON : "\n");
    fflush(stdout);
    progress->shown_time = now;
    progress->shown_fraction = fraction;
}

void progress_end(Progress *progress, double fraction, const char *detail, double now)
{
    progress_show(progress, fraction, detail, now);
    if (progress->terminal)
        putchar('\n');
    fflush(stdout);
}
