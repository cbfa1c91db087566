#include "common/base/profile.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/log.h"
#include "common/base/system.h"

enum { MAX_ROWS = 128 };

typedef struct {
    ProfileRow rows[MAX_ROWS];
    size_t count;
} Section;

struct Profile {
    Section sections[PROFILE_SECTIONS];
    double started;
    uint64_t buffer_bytes, peak_buffer_bytes;
};

Profile *profile_new(void)
{
    Profile *profile = calloc(1, sizeof *profile);
    if (profile)
        profile->started = system_seconds();
    return profile;
}

void profile_free(Profile *profile)
{
    free(profile);
}

ProfileRow *profile_row(Profile *profile, ProfileSection section, const char *name)
{
    if (!profile)
        return NULL;
    Section *table = &profile->sections[section];
    for (size_t i = 0; i < table->count; i++)
        if (strncmp(table->rows[i].name, name, sizeof table->rows[i].name - 1) == 0)
            return &table->rows[i];
    if (table->count < MAX_ROWS) {
        ProfileRow *row = &table->rows[table->count++];
        snprintf(row->name, sizeof row->name, "%s", table->count < MAX_ROWS ? name : "(all others)");
    }
    return &table->rows[table->count - 1];
}

double profile_phase(Profile *profile, const char *name, double start)
{
    const double now = system_seconds();
    ProfileRow *row = profile_row(profile, PROFILE_PHASE, name);
    if (row) {
        row->timed_calls = ++row->calls;
        row->seconds += now - start;
    }
    return now;
}

static void adjust(uint64_t *bytes, uint64_t *peak, size_t change, bool made)
{
    *bytes = made ? *bytes + change : *bytes - change;
    if (*bytes > *peak)
        *peak = *bytes;
}

void profile_buffer(Profile *profile, const char *name, size_t bytes, bool made)
{
    ProfileRow *row = profile_row(profile, PROFILE_BUFFER, name);
    if (!row)
        return;
    row->calls += made;
    adjust(&row->bytes, &row->peak_bytes, bytes, made);
    adjust(&profile->buffer_bytes, &profile->peak_buffer_bytes, bytes, made);
}

void profile_add(Profile *profile, const Profile *other)
{
    for (int section = 0; profile && other && section < PROFILE_SECTIONS; section++) {
        const Section *table = &other->sections[section];
        for (const ProfileRow *from = table->rows; from < table->rows + table->count; from++) {
            ProfileRow *row = profile_row(profile, (ProfileSection)section, from->name);
            row->calls += from->calls;
            row->timed_calls += from->timed_calls;
            row->seconds += from->seconds;
            row->bytes += from->bytes;
            row->peak_bytes = from->peak_bytes > row->peak_bytes ? from->peak_bytes : row->peak_bytes;
        }
    }
    if (profile && other && other->peak_buffer_bytes > profile->peak_buffer_bytes)
        profile->peak_buffer_bytes = other->peak_buffer_bytes;
}

/* ---- Printing ---- */

static void print_time(const ProfileRow *row)
{
    const double each = row->timed_calls ? row->seconds / (double)row->timed_calls : 0;
    log_note("  %-28s %12" PRIu64 " %12.4f %12.4f%s", row->name, row->calls, each * (double)row->calls, 1e3 * each,
             row->timed_calls < row->calls ? "  (from a sample)" : "");
}

static void print_transfer(const ProfileRow *row)
{
    log_note("  %-28s %12" PRIu64 " %12" PRIu64, row->name, row->calls, row->bytes);
}

static void print_buffer(const ProfileRow *row)
{
    log_note("  %-28s %12" PRIu64 " %12" PRIu64 " %12" PRIu64, row->name, row->calls, row->bytes, row->peak_bytes);
}

void profile_print(const Profile *profile)
{
    static const struct {
        const char *heading;
        void (*print)(const ProfileRow *row);
    } layouts[PROFILE_SECTIONS] = {
        [PROFILE_PHASE] = {"Phase (they may nest)                 calls      seconds      ms each", print_time},
        [PROFILE_KERNEL] = {"Kernel                             launches      seconds      ms each", print_time},
        [PROFILE_TRANSFER] = {"Transfer                              calls        bytes", print_transfer},
        [PROFILE_BUFFER] = {"Buffer                                 made    bytes now   peak bytes", print_buffer},
    };
    if (!profile)
        return;
    log_note("Profile after %.3f s, with %.3f s of processor time", system_seconds() - profile->started,
             system_cpu_seconds());
    for (int section = 0; section < PROFILE_SECTIONS; section++) {
        const Section *table = &profile->sections[section];
        size_t printed = 0;
        for (const ProfileRow *row = table->rows; row < table->rows + table->count; row++) {
            if (row->calls > 0 && printed++ == 0)
                log_note("%s", layouts[section].heading);
            if (row->calls > 0)
                layouts[section].print(row);
        }
    }
    if (profile->sections[PROFILE_BUFFER].count > 0)
        log_note("  %-28s %12s %12" PRIu64 " %12" PRIu64, "all buffers", "", profile->buffer_bytes,
                 profile->peak_buffer_bytes);
}
