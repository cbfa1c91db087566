#include "common/cl/choice.h"

#include <stdio.h>
#include <string.h>

#include "common/cl/names.h"

static const InventoryDevice *end_of(const Inventory *inventory)
{
    return inventory->devices + inventory->device_count;
}

static void append(Shortlist *list, const InventoryDevice *device)
{
    list->devices[list->count++] = device;
}

/* ---- Flags ---- */

bool choice_is_made(const DeviceChoice *choice)
{
    return choice->platform != DEVICE_ANY || choice->device != DEVICE_ANY || choice->vendor || choice->assigned;
}

bool inventory_admits(const Inventory *inventory, const DeviceChoice *choice, const InventoryDevice *device)
{
    const InventoryPlatform *platform = &inventory->platforms[device->platform];
    const char *vendor = choice->vendor;
    if (choice->platform != DEVICE_ANY)
        return choice->platform == device->platform;
    if (vendor)
        return is_made_by(&device->info, vendor) || name_mentions(platform->vendor_name, vendor) ||
               name_mentions(platform->name, vendor);
    if (choice->assigned && choice->assigned_vendor && *choice->assigned_vendor)
        return is_made_by(&device->info, choice->assigned_vendor);
    return true;
}

static bool is_better(const InventoryDevice *a, const InventoryDevice *b)
{
    if (!*a->problem != !*b->problem)
        return !*a->problem;
    if (a->info.is_gpu != b->info.is_gpu)
        return a->info.is_gpu;
    if (a->shares_host_memory != b->shares_host_memory)
        return b->shares_host_memory;
    return (uint64_t)a->info.compute_units * a->info.megahertz > (uint64_t)b->info.compute_units * b->info.megahertz;
}

static void list_admitted(const Inventory *inventory, const DeviceChoice *choice, Shortlist *list)
{
    for (const InventoryDevice *device = inventory->devices; device < end_of(inventory); device++) {
        if (!inventory_admits(inventory, choice, device))
            continue;
        size_t place = list->count++;
        for (; place > 0 && is_better(device, list->devices[place - 1]); place--)
            list->devices[place] = list->devices[place - 1];
        list->devices[place] = device;
    }
}

static void list_numbered(const Inventory *inventory, const DeviceChoice *choice, Shortlist *list)
{
    int place = 0;
    for (const InventoryDevice *device = inventory->devices; device < end_of(inventory); device++)
        if (inventory_admits(inventory, choice, device) &&
            choice->device == (choice->platform != DEVICE_ANY ? device->index : place++))
            append(list, device);
}

/* ---- Assignments ---- */

/* The client's number counts a vendor's GPUs across all platforms, and its index counts those of one platform. But it
 * numbers NVIDIA's cards as CUDA does, in an order of its own: so if the two disagree, an index that only one card has
 * still names it. A number that is past the last card shows that one has gone, and the rest may have moved up. */
static const InventoryDevice *assigned_device(const Inventory *inventory, const DeviceChoice *choice, int number)
{
    const char *vendor = choice->assigned_vendor;
    const int index = choice->assigned_index;
    const InventoryDevice *by_index = NULL;
    int count = 0, with_index = 0;
    for (const InventoryDevice *device = inventory->devices; device < end_of(inventory); device++) {
        if (vendor && *vendor ? !is_made_by(&device->info, vendor) : !inventory_admits(inventory, choice, device))
            continue;
        if (count++ == number && (index < 0 || device->gpu_index == index))
            return device;
        if (device->info.is_gpu && device->gpu_index == index) {
            by_index = device;
            with_index++;
        }
    }
    return with_index == 1 && number < count ? by_index : NULL;
}

static bool is_alone_under_its_driver(const Inventory *inventory, const InventoryDevice *device)
{
    const char *driver = inventory->platforms[device->platform].name;
    for (const InventoryDevice *other = inventory->devices; other < end_of(inventory); other++)
        if (other != device && other->info.is_gpu && other->info.vendor == device->info.vendor &&
            strcmp(inventory->platforms[other->platform].name, driver) == 0)
            return false;
    return true;
}

/* One card can appear under several drivers, such as ROCm and Mesa. Where one does not say which slot it is in, two
 * drivers that each show a single card of one maker are taken to show the same, if they describe it alike. */
static bool is_same_card(const Inventory *inventory, const InventoryDevice *a, const InventoryDevice *b)
{
    const PciAddress *x = &a->address, *y = &b->address;
    if (a->platform == b->platform || !a->info.is_gpu || !b->info.is_gpu || a->info.vendor != b->info.vendor)
        return false;
    if (x->is_known && y->is_known)
        return x->bus == y->bus && x->slot == y->slot && (x->domain == y->domain || !x->has_domain || !y->has_domain);
    return a->info.vendor != VENDOR_OTHER && a->info.compute_units == b->info.compute_units &&
           a->shares_host_memory == b->shares_host_memory && is_alone_under_its_driver(inventory, a) &&
           is_alone_under_its_driver(inventory, b);
}

/* Flags may still choose among the card's drivers. */
static void list_assigned(const Inventory *inventory, const DeviceChoice *choice, int number, Shortlist *list)
{
    const InventoryDevice *card = assigned_device(inventory, choice, number);
    if (!card)
        return;
    if (inventory_admits(inventory, choice, card))
        append(list, card);
    for (const InventoryDevice *device = inventory->devices; device < end_of(inventory); device++)
        if (is_same_card(inventory, card, device) && inventory_admits(inventory, choice, device))
            append(list, device);
}

/* ---- Either ---- */

static void describe_absence(const DeviceChoice *choice, int number, Status *status)
{
    const char *vendor = choice->vendor ? choice->vendor : choice->assigned ? choice->assigned_vendor : NULL;
    char which[16] = "", where[160] = "";
    if (number != DEVICE_ANY)
        snprintf(which, sizeof which, " %d", number);
    if (choice->platform != DEVICE_ANY)
        snprintf(where, sizeof where, " on platform %d", choice->platform);
    else if (vendor && *vendor)
        snprintf(where, sizeof where, " from the vendor '%s'", vendor);
    status_set(status, ERROR_INPUT, "there is no OpenCL device%s%s (see --list-devices)", which, where);
}

static bool keep_usable(Shortlist *list, Status *status)
{
    const InventoryDevice *first = list->devices[0];
    const size_t count = list->count;
    list->count = 0;
    for (size_t i = 0; i < count; i++) {
        const InventoryDevice *device = list->devices[i];
        if (!*device->problem && (list->count == 0 || device->info.is_gpu == list->devices[0]->info.is_gpu))
            append(list, device);
    }
    return list->count > 0 || fail(status, "%s is not usable: %s", first->info.name, first->problem);
}

bool inventory_shortlist(const Inventory *inventory, const DeviceChoice *choice, Shortlist *list, Status *status)
{
    const bool has_number = choice->assigned && choice->assigned_number >= 0;
    const bool has_index = choice->assigned && choice->assigned_index >= 0;
    const int number = has_number ? choice->assigned_number : choice->device;
    *list = (Shortlist){.is_one_card = has_number || has_index};
    if (list->is_one_card)
        list_assigned(inventory, choice, number, list);
    else if (number != DEVICE_ANY)
        list_numbered(inventory, choice, list);
    else
        list_admitted(inventory, choice, list);
    if (list->count > 0)
        return keep_usable(list, status);
    describe_absence(choice, has_index && !has_number ? choice->assigned_index : number, status);
    return false;
}

const InventoryDevice *inventory_choose(const Inventory *inventory, const DeviceChoice *choice, Status *status)
{
    Shortlist list;
    return inventory_shortlist(inventory, choice, &list, status) ? list.devices[0] : NULL;
}
