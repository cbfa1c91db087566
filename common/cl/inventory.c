#include "common/cl/inventory.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/cl/drivers.h"
#include "common/cl/names.h"
#include "common/maths/maths.h"

enum { SMALLEST_GROUP_LIMIT = 32 };

/* ---- Queries. One that fails leaves zeros, which make the device unusable. ---- */

enum { LONGEST_ANSWER = 1024 };

static void copy_trimmed(char *to, size_t size, const char *text)
{
    text += strspn(text, " ");
    size_t length = size_min(strlen(text), size - 1);
    while (length > 0 && text[length - 1] == ' ')
        length--;
    memcpy(to, text, length);
    to[length] = '\0';
}

static void platform_text(const OpenCl *cl, cl_platform_id id, cl_platform_info what, char *to, size_t size)
{
    char text[LONGEST_ANSWER] = "";
    cl->GetPlatformInfo(id, what, sizeof text - 1, text, NULL);
    copy_trimmed(to, size, text);
}

static void device_text(const OpenCl *cl, cl_device_id id, cl_device_info what, char *to, size_t size)
{
    char text[LONGEST_ANSWER] = "";
    cl->GetDeviceInfo(id, what, sizeof text - 1, text, NULL);
    copy_trimmed(to, size, text);
}

#define QUERY(what, variable) cl->GetDeviceInfo(device->id, what, sizeof(variable), &(variable), NULL)

static size_t query_group_limit(const OpenCl *cl, const InventoryDevice *device)
{
    size_t group = 0, dimensions[16] = {0}, limit = 1;
    QUERY(CL_DEVICE_MAX_WORK_GROUP_SIZE, group);
    QUERY(CL_DEVICE_MAX_WORK_ITEM_SIZES, dimensions);
    while (limit <= size_min(group, dimensions[0]) / 2)
        limit *= 2;
    return limit;
}

/* By cl_khr_pci_bus_info, or else by AMD's or NVIDIA's older extension. Not every system's headers have them. */
static PciAddress query_address(const OpenCl *cl, const InventoryDevice *device)
{
    enum { BUS_INFO_KHR = 0x410f, TOPOLOGY_AMD = 0x4037, BUS_NV = 0x4008, SLOT_NV = 0x4009, PCIE_AMD = 1 };
    struct {
        cl_uint domain, bus, slot, function;
    } standard = {0};
    struct {
        cl_uint type;
        cl_uchar unused[17], bus, slot, function;
    } amd = {0};
    cl_uint bus = 0, slot_and_function = 0;
    if (QUERY(BUS_INFO_KHR, standard) == CL_SUCCESS)
        return (PciAddress){true, true, standard.domain, standard.bus, standard.slot};
    if (device->info.vendor == VENDOR_AMD && QUERY(TOPOLOGY_AMD, amd) == CL_SUCCESS && amd.type == PCIE_AMD)
        return (PciAddress){.is_known = true, .bus = amd.bus, .slot = amd.slot};
    if (device->info.vendor == VENDOR_NVIDIA && QUERY(BUS_NV, bus) == CL_SUCCESS &&
        QUERY(SLOT_NV, slot_and_function) == CL_SUCCESS)
        return (PciAddress){.is_known = true, .bus = bus, .slot = slot_and_function >> 3};
    return (PciAddress){0};
}

static bool is_before_1_2(const char *version)
{
    return name_starts_with(version, "OpenCL 1.0") || name_starts_with(version, "OpenCL 1.1");
}

static const char *find_problem(const OpenCl *cl, const InventoryDevice *device, cl_device_fp_config doubles)
{
    const cl_device_fp_config exact = CL_FP_FMA | CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN | CL_FP_DENORM;
    cl_bool available = false, compiler = false, little_endian = false;
    QUERY(CL_DEVICE_AVAILABLE, available);
    QUERY(CL_DEVICE_COMPILER_AVAILABLE, compiler);
    QUERY(CL_DEVICE_ENDIAN_LITTLE, little_endian);
    if (!available)
        return "the driver says that it is not available";
    if (is_before_1_2(device->info.version))
        return "its driver is older than OpenCL 1.2";
    if (!doubles)
        return "it has no double precision";
    if ((doubles & exact) != exact)
        return "its double precision is not IEEE 754";
    if (!compiler)
        return "its driver has no compiler";
    if (!little_endian)
        return "it is big-endian";
    if (device->info.group_limit < SMALLEST_GROUP_LIMIT)
        return "its work-groups hold fewer than 32 items";
    return "";
}

static void query_device(const OpenCl *cl, InventoryDevice *device)
{
    DeviceInfo *info = &device->info;
    cl_device_type type = 0;
    cl_device_fp_config doubles = 0;
    cl_bool unified = false;
    device_text(cl, device->id, CL_DEVICE_NAME, info->name, sizeof info->name);
    device_text(cl, device->id, CL_DEVICE_VENDOR, info->vendor_name, sizeof info->vendor_name);
    device_text(cl, device->id, CL_DRIVER_VERSION, info->driver, sizeof info->driver);
    device_text(cl, device->id, CL_DEVICE_VERSION, info->version, sizeof info->version);
    QUERY(CL_DEVICE_TYPE, type);
    QUERY(CL_DEVICE_DOUBLE_FP_CONFIG, doubles);
    QUERY(CL_DEVICE_HOST_UNIFIED_MEMORY, unified);
    QUERY(CL_DEVICE_MAX_COMPUTE_UNITS, info->compute_units);
    QUERY(CL_DEVICE_MAX_CLOCK_FREQUENCY, info->megahertz);
    QUERY(CL_DEVICE_GLOBAL_MEM_SIZE, info->memory);
    QUERY(CL_DEVICE_MAX_MEM_ALLOC_SIZE, info->largest_buffer);
    QUERY(CL_DEVICE_LOCAL_MEM_SIZE, info->local_memory);
    info->vendor = vendor_named(info->vendor_name);
    info->is_gpu = (type & CL_DEVICE_TYPE_GPU) && !(type & CL_DEVICE_TYPE_CPU); /* simulators claim to be both */
    info->has_doubles = doubles != 0;
    info->group_limit = query_group_limit(cl, device);
    device->shares_host_memory = unified;
    device->address = query_address(cl, device);
    snprintf(device->problem, sizeof device->problem, "%s", find_problem(cl, device, doubles));
}

/* Keeps GPUs first, and otherwise the order of discovery. */
static void insert_device(Inventory *inventory, const InventoryDevice *device)
{
    int place = inventory->device_count++;
    for (; place > 0 && device->info.is_gpu && !inventory->devices[place - 1].info.is_gpu; place--)
        inventory->devices[place] = inventory->devices[place - 1];
    inventory->devices[place] = *device;
}

/* A platform that fails is noted and passed over, since a left-over driver must not hide a working one. */
static void add_platform(Inventory *inventory, cl_platform_id id)
{
    const OpenCl *cl = &inventory->cl;
    const int number = inventory->platform_count++;
    InventoryPlatform *platform = &inventory->platforms[number];
    platform_text(cl, id, CL_PLATFORM_NAME, platform->name, sizeof platform->name);
    platform_text(cl, id, CL_PLATFORM_VENDOR, platform->vendor_name, sizeof platform->vendor_name);
    platform_text(cl, id, CL_PLATFORM_VERSION, platform->version, sizeof platform->version);

    cl_device_id ids[INVENTORY_MAX_DEVICES];
    cl_uint count = 0;
    Status status = {0};
    const cl_int code = cl->GetDeviceIDs(id, CL_DEVICE_TYPE_ALL, INVENTORY_MAX_DEVICES, ids, &count);
    if (code != CL_SUCCESS || count == 0) {
        const bool none = code == CL_DEVICE_NOT_FOUND || opencl_ok(code, "clGetDeviceIDs", "it", &status);
        copy_trimmed(platform->problem, sizeof platform->problem, none ? "it has no devices" : status.message);
        return;
    }
    for (int i = 0, gpus = 0; i < (int)count && inventory->device_count < INVENTORY_MAX_DEVICES; i++) {
        InventoryDevice device = {.platform_id = id, .id = ids[i], .platform = number, .index = i, .gpu_index = gpus};
        query_device(cl, &device);
        gpus += device.info.is_gpu;
        insert_device(inventory, &device);
    }
}

static bool add_platforms(Inventory *inventory, Status *status)
{
    cl_platform_id ids[INVENTORY_MAX_PLATFORMS];
    cl_uint count = 0;
    const cl_int code = inventory->cl.GetPlatformIDs(INVENTORY_MAX_PLATFORMS, ids, &count);
    if (code == CL_PLATFORM_NOT_FOUND_KHR || (code == CL_SUCCESS && count == 0))
        return drivers_explain_absence(status);
    if (!opencl_ok(code, "clGetPlatformIDs", "the loader", status))
        return false;
    for (size_t i = 0; i < size_min(count, INVENTORY_MAX_PLATFORMS); i++)
        add_platform(inventory, ids[i]);
    return true;
}

Inventory *inventory_take(Status *status)
{
    Inventory *inventory = array_new(1, sizeof *inventory, "list of devices", status);
    const bool ok = inventory && opencl_load(&inventory->cl, status) && add_platforms(inventory, status);
    maths_restore_arithmetic(); /* that may have loaded part of a driver */
    if (ok)
        return inventory;
    free(inventory);
    return NULL;
}
