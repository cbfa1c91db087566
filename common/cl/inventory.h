/* The platforms and devices of this machine, and the choice among them. */
#ifndef COMMON_CL_INVENTORY_H
#define COMMON_CL_INVENTORY_H

#include "common/cl/api.h"
#include "common/cl/device.h"
#include "common/cl/options.h"

enum { INVENTORY_MAX_PLATFORMS = 16, INVENTORY_MAX_DEVICES = 128 };

typedef struct {
    char name[128], vendor_name[128], version[160];
    char problem[160]; /* why it shows no devices; empty if it has some */
} InventoryPlatform;

typedef struct {
    DeviceInfo info;
    cl_platform_id platform_id;
    cl_device_id id;
    int platform;
    int index;     /* within the platform */
    int gpu_index; /* among the platform's GPUs */
    bool shares_host_memory;
    char problem[160]; /* why it is not usable; empty if it is */
} InventoryDevice;

typedef struct {
    OpenCl cl;
    int platform_count, device_count;
    InventoryPlatform platforms[INVENTORY_MAX_PLATFORMS];
    InventoryDevice devices[INVENTORY_MAX_DEVICES]; /* GPUs first; a device's place here is its --device number */
} Inventory;

/* Released with free. NULL if there is no loader or no platform. */
Inventory *inventory_take(Status *status);

/* Whether the user or BOINC has said anything about which device to take. */
bool choice_is_made(const DeviceChoice *choice);

/* Whether the choice's platform and vendor admit the device. */
bool inventory_admits(const Inventory *inventory, const DeviceChoice *choice, const InventoryDevice *device);

/* The usable device that the choice names, or the most promising of those that it admits. NULL on failure. */
const InventoryDevice *inventory_choose(const Inventory *inventory, const DeviceChoice *choice, Status *status);

#endif
