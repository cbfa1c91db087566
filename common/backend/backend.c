#include "common/backend/backend.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/backend/forecast.h"
#include "common/backend/roster.h"
#include "common/base/array.h"
#include "common/base/log.h"
#include "common/base/system.h"
#include "common/cl/capture.h"
#include "common/cl/drivers.h"
#include "common/cpu/threads.h"

struct Backend {
    BackendOptions options;
    Pool *pool;
    Isa isa;
    Profile *profile;
    Backend *parent; /* of a fork */
    size_t sharers;  /* of the host's memory */

    Thread *loader; /* see backend_load_early */
    Inventory *inventory;
    Roster *roster;

    Device *device;          /* the roster's, or a fork's own */
    DeviceSpeed speed;       /* zeros unless it was measured */
    BackendJob job;          /* the latest that a device was sought for */
    bool device_is_out;      /* the last has failed, or there is none worth having */
    double seconds_at_stake; /* on the CPU, for all the jobs so far that a device might have done */
    bool wants_retry;

    bool has_changed; /* devices, since it was announced */
    bool announced, on_device;
    char description[192];
};

static const char *const kind_names[BACKEND_KINDS] = {"auto", "scalar", "simd", "opencl"};

BackendOptions backend_default_options(void)
{
    BackendOptions options = {
        .isa = ISA_WIDEST,
        .choice = {.platform = DEVICE_ANY,
                   .device = DEVICE_ANY,
                   .assigned_index = DEVICE_ANY,
                   .assigned_number = DEVICE_ANY},
        .device.politeness.polling_mode = POLLING_AUTOMATIC,
    };
#ifdef HALOSTREAM_DEBUG
    options.device.debug_checks = true;
#endif
    return options;
}

bool backend_kind_named(const char *name, BackendKind *kind, Status *status)
{
    for (int i = 0; i < BACKEND_KINDS; i++)
        if (strcmp(name, kind_names[i]) == 0) {
            *kind = (BackendKind)i;
            return true;
        }
    return fail(status, "there is no back end '%s': choose auto, scalar, simd or opencl", name);
}

bool backend_isa_named(const char *name, Isa *isa, Status *status)
{
    for (int i = 0; i < ISA_COUNT; i++)
        if (strcmp(name, isa_name((Isa)i)) == 0) {
            *isa = (Isa)i;
            return true;
        }
    return fail(status, "there is no instruction set '%s': choose scalar, avx2, avx512 or neon", name);
}

static bool check_options(const BackendOptions *options, Status *status)
{
    const DeviceOptions *device = &options->device;
    if (options->kind == BACKEND_OPENCL && options->cpu_only)
        return fail(status,
                    "--backend opencl contradicts an option, or an assignment by BOINC, that allows only the CPU");
    if (options->isa != ISA_WIDEST && !isa_available(options->isa))
        return fail(status, "this processor has no %s", isa_name(options->isa));
    if (options->kind == BACKEND_SCALAR && options->isa != ISA_WIDEST && options->isa != ISA_SCALAR)
        return fail(status, "--backend scalar contradicts the choice of %s", isa_name(options->isa));
    if (device->group_limit != 0 && device->group_limit < 32)
        return fail(status, "--cl-group-limit must be at least 32");
    if (device->capture_pattern && !device->capture_folder)
        return fail(status, "--cl-capture-launches needs --cl-capture DIR");
    if (!capture_pattern_check(device->capture_pattern, status))
        return fail_within(status, "--cl-capture-launches");
    if (device->capture_folder && !system_make_folders(device->capture_folder, status))
        return fail_within(status, "--cl-capture");
    return true;
}

static void describe(Backend *backend, const Device *device)
{
    const unsigned threads = pool_threads(backend->pool);
    backend->on_device = device != NULL;
    if (device)
        snprintf(backend->description, sizeof backend->description, "opencl (%s)", device_info(device)->name);
    else if (backend->options.kind == BACKEND_SCALAR)
        snprintf(backend->description, sizeof backend->description, "scalar");
    else
        snprintf(backend->description, sizeof backend->description, "simd (%s, %u thread%s)", isa_name(backend->isa),
                 threads, threads == 1 ? "" : "s");
}

Backend *backend_open(const BackendOptions *options, Status *status)
{
    Backend *backend = check_options(options, status) ? array_new(1, sizeof *backend, "back end", status) : NULL;
    if (!backend)
        return NULL;
    const bool scalar = options->kind == BACKEND_SCALAR;
    backend->options = *options;
    backend->sharers = 1;
    backend->options.device.debug_checks |= options->device.verbose;
    backend->isa = scalar ? ISA_SCALAR : options->isa == ISA_WIDEST ? isa_widest() : options->isa;
    backend->device_is_out = scalar || options->kind == BACKEND_SIMD || options->cpu_only;
    backend->profile = profile_new();
    backend->pool = pool_new(scalar ? 1 : options->threads, status);
    if (!backend->pool) {
        backend_close(backend);
        return NULL;
    }
    describe(backend, NULL);
    return backend;
}

Backend *backend_fork(Backend *parent, unsigned threads, size_t forks, Status *status)
{
    BackendOptions options = parent->options;
    options.threads = threads;
    options.may_retry = false;
    if (options.kind != BACKEND_SCALAR)
        options.kind = parent->on_device ? BACKEND_OPENCL : BACKEND_SIMD;
    Backend *backend = backend_open(&options, status);
    if (!backend)
        return NULL;
    backend->parent = parent;
    backend->sharers = forks;
    backend->announced = true;
    if (!parent->on_device || (backend->device = device_fork(parent->device, backend->profile, status)))
        return backend;
    backend_close(backend);
    return NULL;
}

uint64_t backend_memory(const Backend *backend)
{
    return system_physical_memory() / backend->sharers;
}

size_t backend_room_for(const Backend *backend, uint64_t bytes)
{
    uint64_t memory = backend_memory(backend);
    if (backend->on_device && device_info(backend->device)->memory < memory)
        memory = device_info(backend->device)->memory;
    return (size_t)(memory / 2 / (bytes + 1));
}

/* A device that is itself the CPU has no use for more, and several forks could not keep to one duty cycle. */
size_t backend_useful_forks(const Backend *backend)
{
    const double duty = backend->options.device.politeness.duty_percent;
    if (backend->on_device && (!device_info(backend->device)->is_gpu || (duty > 0 && duty < 100)))
        return 1;
    return pool_threads(backend->pool);
}

static void load_drivers(void *argument)
{
    Backend *backend = argument;
    backend->inventory = inventory_take(&(Status){0});
}

void backend_load_early(Backend *backend)
{
    if (backend->options.kind == BACKEND_OPENCL)
        backend->loader = thread_start(load_drivers, backend);
}

static void wait_for_loader(Backend *backend)
{
    if (backend->loader)
        thread_join(backend->loader);
    backend->loader = NULL;
}

void backend_close(Backend *backend)
{
    if (!backend)
        return;
    wait_for_loader(backend);
    if (backend->parent) {
        if (backend->device)
            device_collect_timings(backend->device);
        device_close(backend->device);
        profile_add(backend->parent->profile, backend->profile);
    }
    roster_free(backend->roster);
    free(backend->inventory);
    pool_free(backend->pool);
    profile_free(backend->profile);
    free(backend);
}

Pool *backend_pool(const Backend *backend)
{
    return backend->pool;
}

Isa backend_isa(const Backend *backend)
{
    return backend->isa;
}

Profile *backend_profile(const Backend *backend)
{
    return backend->profile;
}

/* ---- The choice ---- */

static const double opening_seconds = 3; /* to load a driver, and to build and check kernels */

static double seconds_on_cpu(const Backend *backend, const BackendJob *job)
{
    return forecast_on_cpu(job, backend->isa, pool_threads(backend->pool));
}

static bool device_is_demanded(const Backend *backend)
{
    return backend->options.kind == BACKEND_OPENCL || choice_is_made(&backend->options.choice);
}

/* The many small jobs of a fit add up until they repay the opening of a device. */
static bool device_may_pay(Backend *backend, const BackendJob *job)
{
    const double gain = seconds_on_cpu(backend, job) - forecast_on_device(job, backend->speed);
    if (gain > 0)
        backend->seconds_at_stake += gain;
    return gain > 0 && backend->seconds_at_stake > opening_seconds;
}

/* Most machines have no GPU that suits us. Where none was asked for, that is nothing to warn of. */
static void do_without_device(Backend *backend, bool found_other, Status *status)
{
    const Inventory *inventory = backend->inventory;
    const bool lists_none =
        inventory && (found_other || inventory->device_count == 0 || !inventory->devices[0].info.is_gpu);
    if (lists_none && drivers_all_load(0, status))
        status_set(status, ERROR_INPUT, "OpenCL offers no usable one");
    const int length = (int)strcspn(status->message, inventory && !lists_none ? "" : ":"); /* not the system's words */
    log_note("No GPU is used: %.*s (see --list-devices)", length, status->message);
    backend->device_is_out = true;
    *status = (Status){0};
}

static bool take_next_device(Backend *backend, Status *status)
{
    Device *next = roster_take(backend->roster, &backend->job, &backend->speed, status);
    if (next)
        backend->device = next;
    return next != NULL;
}

/* It may succeed and leave no device, if none was asked for. */
static bool open_first_device(Backend *backend, Status *status)
{
    const bool demanded = device_is_demanded(backend);
    Shortlist list;
    wait_for_loader(backend);
    if (!backend->inventory)
        backend->inventory = inventory_take(status);
    const bool found =
        backend->inventory && inventory_shortlist(backend->inventory, &backend->options.choice, &list, status);
    if (!demanded && !(found && list.devices[0]->info.is_gpu)) {
        do_without_device(backend, found, status);
        return true;
    }
    if (!found)
        return false;
    roster_free(backend->roster); /* of an earlier job, for which every device failed */
    backend->roster =
        roster_new(backend->inventory, &list, !demanded, &backend->options.device, backend->profile, status);
    return backend->roster && take_next_device(backend, status);
}

/* No device is left. */
static bool leave_to_cpu(Backend *backend, Status *status)
{
    char follows[sizeof backend->description + 32];
    backend->wants_retry = backend->options.may_retry;
    status->kind = ERROR_DEVICE;
    if (backend->wants_retry || backend->options.kind == BACKEND_OPENCL)
        return false;
    describe(backend, NULL);
    snprintf(follows, sizeof follows, "the CPU carries on%s%s", backend->announced ? " with " : "",
             backend->announced ? backend->description : "");
    warn_of_device(status, follows, backend->options.device.verbose);
    backend->device_is_out = true;
    backend->has_changed = false;
    return true;
}

/* Unless it fails, the device now has room for the job, or is out. */
static bool find_device(Backend *backend, const BackendJob *job, Status *status)
{
    backend->job = *job;
    if (backend->device)
        return device_has_room(device_info(backend->device), job->memory, job->largest_buffer, status) ||
               backend_fall_back(backend, status);
    const double start = system_seconds();
    const bool ok = open_first_device(backend, status);
    profile_phase(backend->profile, "open the device", start);
    return ok || leave_to_cpu(backend, status);
}

static bool choose(Backend *backend, const BackendJob *job, Device **device, Status *status)
{
    const bool demanded = device_is_demanded(backend);
    *device = NULL;
    if (job->needs_cpu && backend->options.kind == BACKEND_OPENCL)
        return fail_with(status, ERROR_DEVICE, "--backend opencl cannot do this job: %s", job->needs_cpu);
    if (job->needs_cpu && demanded && !backend->device_is_out && !backend->announced)
        log_warning("OpenCL: %s; the CPU carries on", job->needs_cpu);
    if (job->needs_cpu || backend->device_is_out || !(demanded || device_may_pay(backend, job)))
        return true;
    if (!find_device(backend, job, status))
        return false;
    if (backend->device_is_out)
        return true;

    const double on_cpu = seconds_on_cpu(backend, job), on_device = forecast_on_device(job, backend->speed);
    if (demanded || on_device < on_cpu)
        *device = backend->device;
    if (!demanded && backend->options.device.verbose && !backend->announced)
        log_note("Expecting %.3g s on the CPU and %.3g s on %s", on_cpu, on_device, device_info(backend->device)->name);
    return true;
}

/* Several engines may share a device, and each finds out for itself that it has failed. */
bool backend_give_up(Backend *backend, const Device *device, Status *status)
{
    if (device != backend->device) {
        *status = (Status){0};
        return true;
    }
    if (device)
        blame_device(device_info(device), status);
    if (!roster_has_more(backend->roster))
        return leave_to_cpu(backend, status);
    warn_of_device(status, "another device is tried", backend->options.device.verbose);
    if (!take_next_device(backend, status))
        return leave_to_cpu(backend, status);
    describe(backend, backend->device);
    backend->has_changed = backend->announced;
    return true;
}

bool backend_fall_back(Backend *backend, Status *status)
{
    return backend_give_up(backend, backend->device, status);
}

bool backend_has_spare_device(const Backend *backend)
{
    return roster_has_more(backend->roster);
}

bool backend_wants_retry(const Backend *backend)
{
    return backend->wants_retry;
}

static void announce(Backend *backend, const Device *device)
{
    describe(backend, device);
    if (backend->has_changed)
        log_note("Going on with %s", backend->description);
    backend->has_changed = false;
    if (backend->announced)
        return;
    backend->announced = true;
    log_note("Back end: %s", backend->description);
    if (!device && backend->options.device.capture_folder)
        log_warning("--cl-capture records no work on the CPU: --backend opencl takes a device");
    if (!device && !isa_has_fma())
        log_warning("this processor has no fused multiply-add: results are the same, but come many times slower");
}

bool backend_start(Backend *backend, const BackendJob *job, DeviceStart *start, void *engine, Status *status)
{
    for (Device *device = NULL; choose(backend, job, &device, status);) {
        if (!device || start(engine, device, status)) {
            announce(backend, device);
            return true;
        }
        if (backend->parent) {
            status->kind = ERROR_HOST; /* fewer forks may fit */
            return false;
        }
        if (!backend_fall_back(backend, status))
            return false;
    }
    return false;
}

bool backend_choose(Backend *backend, const BackendJob *job, Status *status)
{
    Device *device = NULL;
    if (!choose(backend, job, &device, status))
        return false;
    announce(backend, device);
    return true;
}

const char *backend_description(const Backend *backend)
{
    return backend->description;
}

bool backend_on_device(const Backend *backend)
{
    return backend->on_device;
}

const Device *backend_device(const Backend *backend)
{
    return backend->on_device ? backend->device : NULL;
}

void backend_print_profile(Backend *backend)
{
    if (backend->device)
        device_collect_timings(backend->device);
    profile_print(backend->profile);
}

void backend_keep_quiet(Backend *backend)
{
    backend->announced = true;
}
