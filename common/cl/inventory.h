/* The platforms and devices of this machine. */
#ifndef COMMON_CL_INVENTORY_H
#define COMMON_CL_INVENTORY_H

#include "common/cl/api.h"
#include "common/cl/device.h"

enum { INVENTORY_MAX_PLATFORMS = 16, INVENTORY_MAX_DEVICES = 128 };

typedef struct {
    char name[128], vendor_name[128], version[160];
    char problem[160]; /* why it shows no devices; empty if it has some */
} InventoryPlatform;

/* Where a card is plugged in, which is the same under every driver that says. */
typedef struct {
    bool is_known, has_domain;
    unsigned domain, bus, slot;
} PciAddress;

typedef struct {
    DeviceInfo info;
    cl_platform_id platform_id;
    cl_device_id id;
    int platform;
    int index;     /* within the platform */
    int gpu_index; /* among the platform's GPUs */
    bool shares_host_memory;
    PciAddress address;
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

#endif
