/* The parts of a device's life that belong to the back end, not to the engines. */
#ifndef COMMON_CL_OPEN_H
#define COMMON_CL_OPEN_H

#include "common/base/profile.h"
#include "common/cl/inventory.h"
#include "common/cl/options.h"

/* The options' strings and the profile must outlive the device; the inventory need not. */
Device *device_open(const Inventory *inventory, const InventoryDevice *which, const DeviceOptions *options,
                    Profile *profile, Status *status);
void device_close(Device *device);

/* Closes one that was only tried, and so had no launch to capture. */
void device_dismiss(Device *device);

/* The same device with a queue of its own, for another thread. Forks build each program once between them. The parent
 * must be left alone while they work, and its own thread closes them. */
Device *device_fork(Device *parent, Profile *profile, Status *status);

/* Whether buffers of this total size, and one of this size, could be made. */
bool device_has_room(const DeviceInfo *info, uint64_t total, uint64_t largest, Status *status);

/* Compares every operation that results rest on with the CPU's, bit for bit. */
bool device_check_arithmetic(Device *device, bool thoroughly, Status *status);

/* Operations a second, in each precision. */
typedef struct {
    double doubles, singles;
} DeviceSpeed;

/* It takes a few milliseconds. */
bool device_measure_speed(Device *device, DeviceSpeed *speed, Status *status);

/* Brings the profile's kernel times up to date with the launches that have finished. */
void device_collect_timings(Device *device);

#endif
