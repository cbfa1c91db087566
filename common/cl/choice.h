/* Which devices the flags, or a BOINC client's assignment, allow. */
#ifndef COMMON_CL_CHOICE_H
#define COMMON_CL_CHOICE_H

#include "common/cl/inventory.h"
#include "common/cl/options.h"

/* Whether the user or BOINC has said anything about which device to take. */
bool choice_is_made(const DeviceChoice *choice);

/* Whether the choice's platform and vendor admit the device. */
bool inventory_admits(const Inventory *inventory, const DeviceChoice *choice, const InventoryDevice *device);

typedef struct {
    const InventoryDevice *devices[INVENTORY_MAX_DEVICES];
    size_t count;
    bool is_one_card; /* under each of its drivers, from the one that was named */
} Shortlist;

/* The usable devices that the choice allows, the most promising first by what their drivers say. It has GPUs alone,
 * if there are any. It fails rather than be empty. */
bool inventory_shortlist(const Inventory *inventory, const DeviceChoice *choice, Shortlist *list, Status *status);

/* The first of those. NULL on failure. */
const InventoryDevice *inventory_choose(const Inventory *inventory, const DeviceChoice *choice, Status *status);

#endif
