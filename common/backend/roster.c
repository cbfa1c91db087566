#include "common/backend/roster.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "common/backend/forecast.h"
#include "common/base/array.h"
#include "common/base/log.h"

/* A device must be this much faster than a more promising one, since short measurements scatter. */
static const double clear_lead = 1.1;

typedef struct {
    const InventoryDevice *which;
    Device *device;    /* NULL while it is closed */
    DeviceSpeed speed; /* zeros until measured */
    bool is_spent;     /* it has failed, or has been given out */
} Candidate;

struct Roster {
    const Inventory *inventory;
    const DeviceOptions *options;
    Profile *profile;
    bool needs_speed, may_reorder;
    size_t count, left;
    Candidate candidates[];
};

void blame_device(const DeviceInfo *info, Status *status)
{
    if (!strstr(status->message, info->name))
        status_prefix(status, "%s", info->name);
}

void warn_of_device(Status *status, const char *follows, bool verbose)
{
    const int line = (int)strcspn(status->message, "\n"); /* a build log follows the first */
    log_warning("OpenCL: %.*s; %s", line, status->message, follows);
    if (status->message[line] && verbose)
        log_note("%s", status->message + line + 1);
    *status = (Status){0};
}

Roster *roster_new(const Inventory *inventory, const Shortlist *list, bool needs_speed, const DeviceOptions *options,
                   Profile *profile, Status *status)
{
    Roster *roster = array_new(1, sizeof *roster + list->count * sizeof(Candidate), "list of devices", status);
    if (!roster)
        return NULL;
    *roster = (Roster){.inventory = inventory,
                       .options = options,
                       .profile = profile,
                       .needs_speed = needs_speed,
                       .may_reorder = !list->is_one_card && list->devices[0]->info.is_gpu,
                       .count = list->count,
                       .left = list->count};
    for (size_t i = 0; i < list->count; i++)
        roster->candidates[i] = (Candidate){.which = list->devices[i]};
    return roster;
}

void roster_free(Roster *roster)
{
    for (size_t i = 0; roster && i < roster->count; i++)
        device_close(roster->candidates[i].device);
    free(roster);
}

bool roster_has_more(const Roster *roster)
{
    return roster && roster->left > 0;
}

static bool open_candidate(const Roster *roster, Candidate *candidate, Status *status)
{
    if (candidate->device)
        return true;
    candidate->device = device_open(roster->inventory, candidate->which, roster->options, roster->profile, status);
    return candidate->device && device_check_arithmetic(candidate->device, false, status);
}

static void dismiss(Candidate *candidate)
{
    device_dismiss(candidate->device);
    candidate->device = NULL;
}

static bool is_same_model(const InventoryDevice *a, const InventoryDevice *b)
{
    return a->platform == b->platform && strcmp(a->info.name, b->info.name) == 0 &&
           a->info.compute_units == b->info.compute_units && a->info.megahertz == b->info.megahertz;
}

/* Opening a card takes far longer than measuring it, so one stands for all of its model. */
static bool measure(const Roster *roster, Candidate *candidate, Status *status)
{
    for (const Candidate *other = roster->candidates; other < roster->candidates + roster->count; other++)
        if (other->speed.doubles > 0 && is_same_model(other->which, candidate->which)) {
            candidate->speed = other->speed;
            return true;
        }
    DeviceSpeed speed = {0};
    if (!open_candidate(roster, candidate, status) || !device_measure_speed(candidate->device, &speed, status))
        return false;
    candidate->speed = speed;
    if (roster->options->verbose)
        log_note("%s does %.0f GFLOP/s in doubles and %.0f in floats", candidate->which->info.name,
                 1e-9 * speed.doubles, 1e-9 * speed.singles);
    return true;
}

/* Returns whether there is another to try. */
static bool strike_off(Roster *roster, Candidate *candidate, Status *status)
{
    dismiss(candidate);
    candidate->is_spent = true;
    blame_device(&candidate->which->info, status);
    if (--roster->left > 0)
        warn_of_device(status, "another device is tried", roster->options->verbose);
    return roster->left > 0;
}

/* No more than two are open at a time, and only the better is left so. */
static Candidate *find_best(Roster *roster, const BackendJob *job, Status *status)
{
    const bool measures = roster->needs_speed || (roster->may_reorder && roster->left > 1);
    Candidate *best = NULL;
    for (Candidate *next = roster->candidates; next < roster->candidates + roster->count; next++) {
        if (next->is_spent)
            continue;
        if (!device_has_room(&next->which->info, job->memory, job->largest_buffer, status) ||
            (measures && !measure(roster, next, status))) {
            strike_off(roster, next, status);
        } else if (!measures) {
            return next;
        } else if (best && clear_lead * forecast_slowness(job, next->speed) >= forecast_slowness(job, best->speed)) {
            dismiss(next);
        } else {
            if (best)
                dismiss(best);
            best = next;
        }
    }
    return best;
}

Device *roster_take(Roster *roster, const BackendJob *job, DeviceSpeed *speed, Status *status)
{
    assert(roster->left > 0);
    Candidate *best = find_best(roster, job, status);
    while (best && !open_candidate(roster, best, status))
        best = strike_off(roster, best, status) ? find_best(roster, job, status) : NULL;
    if (!best)
        return NULL;
    best->is_spent = true;
    roster->left--;
    *speed = best->speed;
    return best->device;
}
