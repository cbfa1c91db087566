#include "common/backend/diagnosis.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/input.h"
#include "common/base/system.h"
#include "common/cl/capture.h"
#include "common/cl/choice.h"
#include "common/cl/drivers.h"
#include "common/cl/open.h"
#include "common/cpu/threads.h"

/* ---- --list-devices ---- */

static void list_processor(void)
{
    printf("CPU: %s, %u processors\n  instruction sets:", system_platform(), thread_processors());
    for (int isa = 0; isa < ISA_COUNT; isa++)
        if (isa_available((Isa)isa))
            printf(" %s", isa_name((Isa)isa));
    printf("%s\n", isa_has_fma() ? "" : " (no fused multiply-add: correct, but slow)");
}

static const char *prospect_of(const InventoryDevice *device, const Shortlist *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->devices[i] == device && list->count > 1 && device->info.is_gpu)
            return "; --backend opencl takes this one if it is the fastest";
    return list->count > 0 && list->devices[0] == device ? "; --backend opencl takes this one" : "";
}

static void list_device(const Inventory *inventory, const InventoryDevice *device, const Shortlist *list)
{
    const DeviceInfo *info = &device->info;
    const double mebibyte = 1 << 20;
    printf("  Device %d: %s\n", device->index, info->name);
    printf("    kind:        %s by %s, %u compute units at %u MHz\n", info->is_gpu ? "GPU" : "CPU or other",
           info->vendor_name, info->compute_units, info->megahertz);
    printf("    driver:      %s (%s)\n", info->driver, info->version);
    printf("    doubles:     %s\n", info->has_doubles ? "yes" : "no");
    printf("    memory:      %.0f MiB, up to %.0f MiB in one buffer; %.0f KiB local\n", (double)info->memory / mebibyte,
           (double)info->largest_buffer / mebibyte, (double)info->local_memory / 1024);
    printf("    work-groups: up to %zu\n", info->group_limit);
    if (*device->problem)
        printf("    usable:      no, %s\n", device->problem);
    else
        printf("    usable:      yes, with --device %td or --platform %d --device %d%s\n", device - inventory->devices,
               device->platform, device->index, prospect_of(device, list));
}

static void list_platforms(const Inventory *inventory, const DeviceChoice *choice)
{
    Shortlist list;
    inventory_shortlist(inventory, choice, &list, &(Status){0});
    for (int number = 0; number < inventory->platform_count; number++) {
        const InventoryPlatform *platform = &inventory->platforms[number];
        printf("Platform %d: %s, by %s (%s)\n", number, platform->name, platform->vendor_name, platform->version);
        if (*platform->problem)
            printf("  %s\n", platform->problem);
        for (const InventoryDevice *device = inventory->devices; device < inventory->devices + inventory->device_count;
             device++)
            if (device->platform == number)
                list_device(inventory, device, &list);
    }
}

void diagnosis_list_devices(const BackendOptions *options)
{
    Status absence = {0}, broken = {0};
    list_processor();
    Inventory *inventory = inventory_take(&absence);
    if (inventory)
        list_platforms(inventory, &options->choice);
    else
        printf("OpenCL: %s\n", absence.message);
    free(inventory);
    for (size_t i = 0; !drivers_all_load(i, &broken); i++)
        if (strcmp(broken.message, absence.message) != 0)
            printf("OpenCL: %s\n", broken.message);
}

/* ---- --self-test ---- */

typedef struct {
    KnownAnswers *answers;
    unsigned tried, failed;
} SelfTest;

static bool device_is_sound(void *context, Device *device, Status *status)
{
    (void)context;
    return device_check_arithmetic(device, true, status);
}

static void try_backend(SelfTest *test, const BackendOptions *options, const char *device_name)
{
    const double start = system_seconds();
    Status status = {0};
    Backend *backend = backend_open(options, &status);
    if (backend)
        backend_keep_quiet(backend);
    if (device_name)
        printf("opencl (%s): ", device_name);
    else
        printf("%s: ", backend ? backend_description(backend) : isa_name(options->isa));
    fflush(stdout); /* so that a crash in a driver can be placed */

    const bool ok = backend &&
                    (!device_name || backend_start(backend, &(BackendJob){0}, device_is_sound, NULL, &status)) &&
                    test->answers(backend, &status);
    if (ok)
        printf("passed in %.1f s\n", system_seconds() - start);
    else
        printf("FAILED: %s\n", status.message);
    fflush(stdout);
    test->tried++;
    test->failed += !ok;
    backend_close(backend);
}

static void try_processor(SelfTest *test, const BackendOptions *given)
{
    BackendOptions options = *given;
    if (given->kind != BACKEND_SIMD && (given->isa == ISA_WIDEST || given->isa == ISA_SCALAR)) {
        options.kind = BACKEND_SCALAR;
        options.isa = ISA_SCALAR;
        try_backend(test, &options, NULL);
    }
    options.kind = BACKEND_SIMD;
    for (options.isa = ISA_SCALAR; given->kind != BACKEND_SCALAR && options.isa < ISA_COUNT; options.isa++)
        if (given->isa == ISA_WIDEST ? isa_available(options.isa) : given->isa == options.isa)
            try_backend(test, &options, NULL);
}

/* Having no device is a failure only if one was asked for. */
static bool try_devices(SelfTest *test, const BackendOptions *given, Status *status)
{
    const DeviceChoice *choice = &given->choice;
    const bool demanded = given->kind == BACKEND_OPENCL || choice_is_made(choice);
    Inventory *inventory = inventory_take(status);
    const InventoryDevice *chosen = inventory ? inventory_choose(inventory, choice, status) : NULL;
    if (!chosen && !demanded)
        printf("opencl: skipped, since %s\n", status->message);

    for (int i = 0; chosen && i < inventory->device_count; i++) {
        const InventoryDevice *device = &inventory->devices[i];
        if (choice->device != DEVICE_ANY ? device != chosen : !inventory_admits(inventory, choice, device))
            continue;
        BackendOptions options = *given;
        options.kind = BACKEND_OPENCL;
        options.may_retry = false;
        options.choice = (DeviceChoice){.platform = device->platform, .device = device->index};
        if (*device->problem)
            printf("opencl (%s): skipped, since %s\n", device->info.name, device->problem);
        else
            try_backend(test, &options, device->info.name);
    }
    const bool ok = chosen || !demanded;
    free(inventory);
    return ok;
}

bool diagnosis_self_test(const BackendOptions *options, KnownAnswers *answers, Status *status)
{
    SelfTest test = {.answers = answers};
    const BackendKind kind = options->kind;
    if (kind != BACKEND_OPENCL)
        try_processor(&test, options);
    if ((kind == BACKEND_OPENCL || (kind == BACKEND_AUTO && !options->cpu_only)) &&
        !try_devices(&test, options, status))
        return false;
    if (test.tried == 0)
        return fail(status, "the options leave no back end to test");
    if (test.failed > 0)
        return fail(status, "%u of %u back ends failed the self-test", test.failed, test.tried);
    printf("The self-test passed.\n");
    return true;
}

/* ---- --cl-replay ---- */

/* The device is not checked first: it may well be the one under suspicion. */
static bool replay(const BackendOptions *options, const Capture *capture, bool *differs, Status *status)
{
    Inventory *inventory = inventory_take(status);
    const InventoryDevice *which = inventory ? inventory_choose(inventory, &options->choice, status) : NULL;
    Device *device = which ? device_open(inventory, which, &options->device, NULL, status) : NULL;
    free(inventory);
    if (!device)
        return false;
    printf("Kernel %s of %s: %zu items from %zu, in groups of %zu\n", capture->kernel, capture->recipe.name,
           capture->items, capture->offset, capture->group_size);
    printf("Captured on %s, driver %s\n", capture->device, capture->driver);
    printf("Replayed on %s, driver %s\n", device_info(device)->name, device_info(device)->driver);
    fflush(stdout);
    const bool ok = capture_replay(capture, device, differs, status);
    if (ok)
        printf("Every buffer is the same.\n");
    device_close(device);
    return ok;
}

bool diagnosis_replay(const BackendOptions *options, const char *path, Status *status)
{
    Capture capture;
    Contents file = {0};
    bool differs = false;
    const bool ok =
        (system_file_kind(path) != FILE_OTHER || fail(status, "%s is not an ordinary file", path)) &&
        input_read(path, SIZE_MAX, &file, status) &&
        ((capture_parse(&capture, file.bytes, file.size, status) && replay(options, &capture, &differs, status)) ||
         fail_within(status, "%s", path));
    free(file.bytes);
    return ok || fail_as(status, differs ? ERROR_MISMATCH : ERROR_DEVICE, ABOUT_NOTHING);
}
