/* The devices that a back end may use: it takes the fastest, and the next when that one fails. */
#ifndef COMMON_BACKEND_ROSTER_H
#define COMMON_BACKEND_ROSTER_H

#include "common/backend/job.h"
#include "common/cl/choice.h"
#include "common/cl/open.h"

typedef struct Roster Roster;

/* The inventory, the options and the profile must outlive it. Unless `needs_speed`, devices are measured only where
 * there is a choice to make. NULL on failure. */
Roster *roster_new(const Inventory *inventory, const Shortlist *list, bool needs_speed, const DeviceOptions *options,
                   Profile *profile, Status *status);

/* Closes every device that it has given out. */
void roster_free(Roster *roster);

/* Whether any device has neither failed nor been given out. It takes NULL too. */
bool roster_has_more(const Roster *roster);

/* Opens the best of those for a job like this one, and checks its arithmetic. It warns of each that fails while there
 * are others to try. NULL if the last has failed too. */
Device *roster_take(Roster *roster, const BackendJob *job, DeviceSpeed *speed, Status *status);

/* Warns of a device's failure, says what `follows`, and clears the status. */
void warn_of_device(Status *status, const char *follows, bool verbose);

/* Puts the device's name before the message, unless it is there. */
void blame_device(const DeviceInfo *info, Status *status);

#endif
