/* Where the time and the device's memory went. It is always kept, since SIGUSR1 may ask for it at any moment.
 * Only one thread touches each. Wherever a profile is taken, NULL records nothing. */
#ifndef COMMON_BASE_PROFILE_H
#define COMMON_BASE_PROFILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Profile Profile;

Profile *profile_new(void); /* NULL without memory */
void profile_free(Profile *profile);

/* Adds the time since `start` to a phase, and returns the time now, so that phases chain:
 *     double mark = system_seconds();
 *     build_tree(...);
 *     mark = profile_phase(profile, "tree", mark); */
double profile_phase(Profile *profile, const char *name, double start);

/* Adds another's calls, times and transfers. Of two peaks of memory, the higher stays. */
void profile_add(Profile *profile, const Profile *other);

/* Prints the tables on stderr. */
void profile_print(const Profile *profile);

/* ---- For common/cl ---- */

typedef enum { PROFILE_PHASE, PROFILE_KERNEL, PROFILE_TRANSFER, PROFILE_BUFFER, PROFILE_SECTIONS } ProfileSection;

typedef struct {
    char name[48];
    uint64_t calls;
    uint64_t timed_calls; /* those that `seconds` covers */
    double seconds;
    uint64_t bytes, peak_bytes;
} ProfileRow;

/* The row of that name, added if need be. It never moves, and is never NULL for a profile that is not. */
ProfileRow *profile_row(Profile *profile, ProfileSection section, const char *name);

/* Notes that a buffer was made or freed. */
void profile_buffer(Profile *profile, const char *name, size_t bytes, bool made);

#endif
