/* Which device the flags and BOINC's assignments pick, on a machine with several drivers. */
#include <stdio.h>
#include <string.h>

#include "common/backend/backend.h"
#include "common/base/array.h"
#include "common/cl/choice.h"
#include "tests/support/suite.h"

static Inventory machine(void)
{
    static const struct {
        const char *name, *vendor_name;
        DeviceVendor vendor;
        int platform, index;
        unsigned compute_units;
        const char *problem;
    } rows[] = {
        {"radeon under mesa", "AMD", VENDOR_AMD, 0, 0, 60, "it has no double precision"},
        {"integrated", "Intel(R) Corporation", VENDOR_INTEL, 2, 0, 96, ""},
        {"small geforce", "NVIDIA Corporation", VENDOR_NVIDIA, 3, 0, 20, ""},
        {"large geforce", "NVIDIA Corporation", VENDOR_NVIDIA, 3, 1, 80, ""},
        {"radeon under rocm", "Advanced Micro Devices, Inc.", VENDOR_AMD, 4, 0, 60, ""},
        {"processor", "AuthenticAMD", VENDOR_OTHER, 1, 0, 128, ""},
    };
    Inventory inventory = {.platform_count = 5, .device_count = COUNT_OF(rows)};
    strcpy(inventory.platforms[0].name, "rusticl");
    strcpy(inventory.platforms[4].name, "AMD Accelerated Parallel Processing");
    strcpy(inventory.platforms[1].name, "Portable Computing Language");
    strcpy(inventory.platforms[1].vendor_name, "The pocl project");
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        InventoryDevice *device = &inventory.devices[i];
        *device = (InventoryDevice){.platform = rows[i].platform,
                                    .index = rows[i].index,
                                    .gpu_index = rows[i].index,
                                    .shares_host_memory = rows[i].vendor == VENDOR_INTEL,
                                    .info = {.vendor = rows[i].vendor,
                                             .is_gpu = rows[i].vendor != VENDOR_OTHER,
                                             .compute_units = rows[i].compute_units,
                                             .megahertz = 1000}};
        snprintf(device->info.name, sizeof device->info.name, "%s", rows[i].name);
        snprintf(device->info.vendor_name, sizeof device->info.vendor_name, "%s", rows[i].vendor_name);
        snprintf(device->problem, sizeof device->problem, "%s", rows[i].problem);
    }
    return inventory;
}

/* `outcome` is a device's name, or the failure's message, but for its advice. */
static bool picks(DeviceChoice choice, const char *outcome)
{
    const Inventory inventory = machine();
    Status status = {0};
    const InventoryDevice *device = inventory_choose(&inventory, &choice, &status);
    char *advice = strstr(status.message, " (see");
    if (advice)
        *advice = '\0';
    return strcmp(device ? device->info.name : status.message, outcome) == 0;
}

static DeviceChoice flags(int platform, int device, const char *vendor)
{
    return (DeviceChoice){.platform = platform, .device = device, .vendor = vendor};
}

static DeviceChoice assignment(const char *vendor, int index, int number)
{
    return (DeviceChoice){DEVICE_ANY, DEVICE_ANY, NULL, true, vendor, index, number};
}

static void the_most_promising_is_the_largest_separate_gpu(void)
{
    CU_ASSERT(picks(backend_default_options().choice, "large geforce"));
}

static void numbers_count_within_a_platform_or_vendor_or_across_all(void)
{
    CU_ASSERT(picks(flags(3, 0, NULL), "small geforce"));
    CU_ASSERT(picks(flags(1, DEVICE_ANY, NULL), "processor"));
    CU_ASSERT(picks(flags(DEVICE_ANY, 4, NULL), "radeon under rocm"));
    CU_ASSERT(picks(flags(DEVICE_ANY, 0, "nvidia"), "small geforce"));
    CU_ASSERT(picks(flags(DEVICE_ANY, 0, NULL), "radeon under mesa is not usable: it has no double precision"));
    CU_ASSERT(picks(flags(3, 2, NULL), "there is no OpenCL device 2 on platform 3"));
    CU_ASSERT(picks(flags(DEVICE_ANY, 6, NULL), "there is no OpenCL device 6"));
}

static void a_vendor_goes_by_any_of_its_names(void)
{
    CU_ASSERT(picks(flags(DEVICE_ANY, DEVICE_ANY, "ATI"), "radeon under rocm"));
    CU_ASSERT(picks(flags(DEVICE_ANY, DEVICE_ANY, "Advanced Micro Devices, Inc."), "radeon under rocm"));
    CU_ASSERT(picks(flags(DEVICE_ANY, DEVICE_ANY, "pocl"), "processor"));
    CU_ASSERT(picks(flags(DEVICE_ANY, DEVICE_ANY, "apple"), "there is no OpenCL device from the vendor 'apple'"));
}

static void an_assignment_finds_the_platform_with_that_vendor_at_that_index(void)
{
    CU_ASSERT(picks(assignment("NVIDIA", 0, 1), "small geforce"));
    CU_ASSERT(picks(assignment("ATI", 0, 0), "radeon under rocm"));
    CU_ASSERT(picks(assignment("intel_gpu", 0, 0), "integrated"));
    CU_ASSERT(picks(assignment("NVIDIA", -1, 1), "large geforce"));
    CU_ASSERT(picks(assignment("NVIDIA", 5, 5), "there is no OpenCL device 5 from the vendor 'NVIDIA'"));
}

static void a_card_that_has_gone_is_not_replaced(void)
{
    CU_ASSERT(picks(assignment("intel_gpu", 0, 1), "there is no OpenCL device 1 from the vendor 'intel_gpu'"));
    CU_ASSERT(picks(assignment("intel_gpu", 1, 0), "there is no OpenCL device 0 from the vendor 'intel_gpu'"));
    CU_ASSERT(picks(assignment("NVIDIA", 0, 2), "there is no OpenCL device 2 from the vendor 'NVIDIA'"));
    CU_ASSERT(picks(assignment("NVIDIA", 2, -1), "there is no OpenCL device 2 from the vendor 'NVIDIA'"));
    CU_ASSERT(picks(assignment("NVIDIA", 1, -1), "large geforce"));
}

static void flags_choose_only_among_an_assigned_cards_drivers(void)
{
    DeviceChoice choice = assignment("ATI", 0, 1);
    choice.platform = 0;
    CU_ASSERT(picks(choice, "radeon under mesa is not usable: it has no double precision"));
    choice.platform = 3;
    CU_ASSERT(picks(choice, "there is no OpenCL device 1 on platform 3"));
}

static size_t listed(const Inventory *inventory, DeviceChoice choice)
{
    Shortlist list;
    return inventory_shortlist(inventory, &choice, &list, &(Status){0}) ? list.count : 0;
}

static void an_address_tells_a_second_driver_from_a_second_card(void)
{
    Inventory inventory = machine();
    PciAddress *mesa = &inventory.devices[0].address, *rocm = &inventory.devices[4].address;
    *inventory.devices[0].problem = '\0';
    *mesa = *rocm = (PciAddress){.is_known = true, .has_domain = true, .domain = 1, .bus = 3};
    CU_ASSERT_EQUAL(listed(&inventory, assignment("ATI", 0, 1)), 2);
    rocm->domain = 0;
    CU_ASSERT_EQUAL(listed(&inventory, assignment("ATI", 0, 1)), 1);
    rocm->has_domain = false;
    CU_ASSERT_EQUAL(listed(&inventory, assignment("ATI", 0, 1)), 2);
    rocm->bus = 4;
    CU_ASSERT_EQUAL(listed(&inventory, assignment("ATI", 0, 1)), 1);
}

static void without_an_address_the_drivers_must_describe_the_card_alike(void)
{
    Inventory inventory = machine();
    InventoryDevice *mesa = &inventory.devices[0];
    *mesa->problem = '\0';
    CU_ASSERT_EQUAL(listed(&inventory, assignment("ATI", 0, 0)), 2);
    mesa->shares_host_memory = true;
    CU_ASSERT_EQUAL(listed(&inventory, assignment("ATI", 0, 0)), 1);
    mesa->shares_host_memory = false;
    mesa->info.compute_units = 8;
    CU_ASSERT_EQUAL(listed(&inventory, assignment("ATI", 0, 0)), 1);
}

static void a_processor_never_follows_a_gpu(void)
{
    const Inventory inventory = machine();
    CU_ASSERT_EQUAL(listed(&inventory, backend_default_options().choice), 4);
}

static void contradictory_options_are_refused(void)
{
    Status status = {0};
    BackendOptions options = backend_default_options();
    options.kind = BACKEND_OPENCL;
    options.cpu_only = true;
    CU_ASSERT(!backend_open(&options, &status) && strstr(status.message, "contradicts"));

    options = backend_default_options();
    options.isa = isa_available(ISA_NEON) ? ISA_AVX2 : ISA_NEON;
    CU_ASSERT(!backend_open(&options, &status) && strstr(status.message, "this processor has no"));
}

SUITE(TEST(the_most_promising_is_the_largest_separate_gpu),
      TEST(numbers_count_within_a_platform_or_vendor_or_across_all), TEST(a_vendor_goes_by_any_of_its_names),
      TEST(an_assignment_finds_the_platform_with_that_vendor_at_that_index), TEST(a_card_that_has_gone_is_not_replaced),
      TEST(flags_choose_only_among_an_assigned_cards_drivers),
      TEST(an_address_tells_a_second_driver_from_a_second_card),
      TEST(without_an_address_the_drivers_must_describe_the_card_alike), TEST(a_processor_never_follows_a_gpu),
      TEST(contradictory_options_are_refused))
