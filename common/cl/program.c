#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/base/system.h"
#include "common/cl/internal.h"
#include "common/maths/maths.h"

enum { FLAGS_SIZE = 2048, SMALLEST_GROUP = 32 };

static void unbuild(DeviceProgram *program)
{
    const OpenCl *cl = &program->device->cl;
    for (size_t i = 0; i < program->kernel_count; i++)
        cl->ReleaseKernel(program->kernels[i].handle);
    free(program->kernels);
    if (program->handle && !program->is_borrowed)
        cl->ReleaseProgram(program->handle);
    program->handle = NULL;
    program->kernels = NULL;
    program->kernel_count = 0;
}

void program_free(DeviceProgram *program)
{
    unbuild(program);
    free(program);
}

/* ---- One build ---- */

/* Nothing here may relax the arithmetic. */
static bool choose_flags(const DeviceProgram *program, char flags[FLAGS_SIZE], Status *status)
{
    const ProgramRecipe *recipe = &program->recipe;
    const Device *device = program->device;
    const bool tells_registers = device->options.verbose && device->info.is_gpu && device->info.vendor == VENDOR_NVIDIA;
    const int length = snprintf(flags, FLAGS_SIZE, "-cl-std=CL1.2 -DGROUP_SIZE=%zu%s%s%s%s%s", program->group_size,
                                *recipe->defines ? " " : "", recipe->defines, program->is_variant ? " " : "",
                                program->is_variant ? recipe->variant_defines : "",
                                tells_registers && strstr(device->platform_version, "CUDA") ? " -cl-nv-verbose" : "");
    return length < FLAGS_SIZE || fail(status, "the flags of the program %s are too long", recipe->name);
}

/* Released with free. NULL if it is empty. */
static char *build_log(const DeviceProgram *program)
{
    const Device *device = program->device;
    size_t size = 0;
    device->cl.GetProgramBuildInfo(program->handle, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (!log)
        return NULL;
    device->cl.GetProgramBuildInfo(program->handle, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    size_t length = strlen(log);
    while (length > 0 && strchr(" \r\n", log[length - 1]))
        log[--length] = '\0';
    if (length > 0)
        return log;
    free(log);
    return NULL;
}

static bool compile(DeviceProgram *program, const char *flags, Status *status)
{
    const Device *device = program->device;
    const char *name = program->recipe.name;
    const bool ok =
        OPENCL_CALL(&device->cl, BuildProgram, name, status, program->handle, 1, &device->id, flags, NULL, NULL);
    maths_restore_arithmetic(); /* that may have loaded part of a driver */
    char *log = build_log(program);
    if (log && !ok)
        status_set(status, ERROR_INPUT, "%s\n%s", status->message, log);
    else if (log && device->options.verbose)
        log_note("Build log of %s:\n%s", name, log);
    free(log);
    return ok;
}

static bool describe_kernel(DeviceKernel *kernel, Status *status)
{
    const Device *device = kernel->program->device;
    char name[256] = "";
    if (!OPENCL_CALL(&device->cl, GetKernelInfo, kernel->program->recipe.name, status, kernel->handle,
                     CL_KERNEL_FUNCTION_NAME, sizeof name - 1, name, NULL) ||
        !OPENCL_CALL(&device->cl, GetKernelInfo, name, status, kernel->handle, CL_KERNEL_NUM_ARGS,
                     sizeof kernel->argument_count, &kernel->argument_count, NULL))
        return false;
    if (strlen(name) >= sizeof kernel->name || kernel->argument_count > DEVICE_MAX_ARGUMENTS)
        return fail(status, "the kernel %s has too long a name or too many arguments", name);
    memcpy(kernel->name, name, sizeof kernel->name);
    kernel->row = profile_row(device->profile, PROFILE_KERNEL, name);
    return true;
}

static bool make_kernels(DeviceProgram *program, Status *status)
{
    enum { MAX_KERNELS = 128 };
    cl_kernel handles[MAX_KERNELS];
    cl_uint count = 0;
    program->kernels = array_new(MAX_KERNELS, sizeof *program->kernels, "kernels", status);
    if (!program->kernels || !OPENCL_CALL(&program->device->cl, CreateKernelsInProgram, program->recipe.name, status,
                                          program->handle, MAX_KERNELS, handles, &count))
        return false;
    for (; program->kernel_count < count; program->kernel_count++)
        program->kernels[program->kernel_count] =
            (DeviceKernel){.program = program, .handle = handles[program->kernel_count]};
    for (size_t i = 0; i < count; i++)
        if (!describe_kernel(&program->kernels[i], status))
            return false;
    return true;
}

/* A kernel that states its group size was compiled to fit it, whatever limit NVIDIA's driver goes on reporting. */
static bool kernel_fits(const DeviceKernel *kernel)
{
    const Device *device = kernel->program->device;
    size_t limit = 0, required[3] = {0};
    cl_ulong local_memory = 0;
#define QUERY(what, variable)                                                                                          \
    device->cl.GetKernelWorkGroupInfo(kernel->handle, device->id, what, sizeof(variable), &(variable), NULL)
    QUERY(CL_KERNEL_WORK_GROUP_SIZE, limit);
    QUERY(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, required);
    QUERY(CL_KERNEL_LOCAL_MEM_SIZE, local_memory);
#undef QUERY
    return (required[0] > 0 || limit >= kernel->program->group_size) && local_memory <= device->info.local_memory;
}

static bool kernels_fit(const DeviceProgram *program, Status *status)
{
    for (size_t i = 0; i < program->kernel_count; i++)
        if (!kernel_fits(&program->kernels[i]))
            return fail(status, "the kernel %s is too large for work-groups of %zu", program->kernels[i].name,
                        program->group_size);
    return true;
}

static bool passes_check(DeviceProgram *program, Status *status)
{
    Device *device = program->device;
    if (!program->recipe.check || device->options.unchecked)
        return true;
    const bool was_checking = device->checking;
    const double start = system_seconds();
    device->checking = true;
    const bool ok = program->recipe.check(program->recipe.check_context, program, status);
    device->checking = was_checking;
    profile_phase(device->profile, "check kernels", start);
    return ok;
}

typedef enum { BUILD_GOOD, BUILD_TOO_LARGE, BUILD_FAILED } BuildOutcome;

/* Takes `handle` over. A program that is not good is left unbuilt. */
static BuildOutcome finish_build(DeviceProgram *program, cl_program handle, const char *flags, Status *status)
{
    Device *device = program->device;
    const double start = system_seconds();
    program->handle = handle;
    const bool built = compile(program, flags, status) && make_kernels(program, status);
    profile_phase(device->profile, "build kernels", start);

    const bool fits = built && kernels_fit(program, status);
    if (fits && passes_check(program, status))
        return BUILD_GOOD;
    device->cl.Finish(device->queue);
    timings_drop(device); /* they point at its kernels */
    unbuild(program);
    return built && !fits ? BUILD_TOO_LARGE : BUILD_FAILED;
}

static bool load_from_cache(DeviceProgram *program, const char *flags)
{
    const bool verbose = program->device->options.verbose;
    Status why = {0};
    cl_program handle = cache_load(program, flags);
    if (!handle)
        return false;
    if (verbose)
        log_note("Loading %s from the cache, with %s", program->recipe.name, flags);
    const bool ok = finish_build(program, handle, flags, &why) == BUILD_GOOD;
    if (!ok && verbose)
        log_note("It cannot be used: %s", why.message);
    return ok;
}

static BuildOutcome build_once(DeviceProgram *program, Status *status)
{
    const Device *device = program->device;
    const char *name = program->recipe.name;
    char flags[FLAGS_SIZE];
    if (!choose_flags(program, flags, status))
        return BUILD_FAILED;
    if (load_from_cache(program, flags))
        return BUILD_GOOD;

    if (device->options.verbose)
        log_note("Building %s with %s", name, flags);
    cl_int code = CL_SUCCESS;
    cl_program handle = device->cl.CreateProgramWithSource(device->context, 1, &program->recipe.source, NULL, &code);
    if (!opencl_ok(code, "clCreateProgramWithSource", name, status))
        return BUILD_FAILED;
    const BuildOutcome outcome = finish_build(program, handle, flags, status);
    if (outcome == BUILD_GOOD)
        cache_store(program, flags);
    return outcome;
}

/* ---- The search for a build that works ---- */

static bool build_to_fit(DeviceProgram *program, Status *status)
{
    const size_t limit = program->device->info.group_limit, wanted = program->recipe.group_size;
    program->group_size = wanted ? size_min(wanted, limit) : limit;
    for (;; program->group_size /= 2) {
        const BuildOutcome outcome = build_once(program, status);
        if (outcome != BUILD_TOO_LARGE || program->group_size <= SMALLEST_GROUP)
            return outcome == BUILD_GOOD;
    }
}

static bool build(DeviceProgram *program, Status *status)
{
    const Device *device = program->device;
    program->is_variant = *program->recipe.variant_defines && !device->options.portable_only && device->info.is_gpu &&
                          device->info.vendor == program->recipe.variant_vendor;
    if (program->is_variant) {
        Status why = {0};
        if (build_to_fit(program, &why))
            return true;
        if (device->options.verbose)
            log_note("The tuned form of %s yields to the portable one: %s", program->recipe.name, why.message);
        program->is_variant = false;
    }
    return build_to_fit(program, status);
}

static const char *keep_string(char **space, const char *text)
{
    const size_t size = strlen(text) + 1;
    const char *copy = memcpy(*space, text, size);
    *space += size;
    return copy;
}

static DeviceProgram *program_new(Device *device, const ProgramRecipe *recipe, Status *status)
{
    const size_t strings = strlen(recipe->name) + strlen(recipe->defines) + strlen(recipe->variant_defines) + 3;
    DeviceProgram *program = array_new(1, sizeof *program + strings, "program", status);
    if (!program)
        return NULL;
    char *space = program->strings;
    program->device = device;
    program->recipe = *recipe;
    program->recipe.name = keep_string(&space, recipe->name);
    program->recipe.defines = keep_string(&space, recipe->defines);
    program->recipe.variant_defines = keep_string(&space, recipe->variant_defines);
    return program;
}

static bool same_recipe(const ProgramRecipe *a, const ProgramRecipe *b)
{
    return a->source == b->source && a->group_size == b->group_size && strcmp(a->defines, b->defines) == 0 &&
           a->variant_vendor == b->variant_vendor && strcmp(a->variant_defines, b->variant_defines) == 0;
}

static DeviceProgram *find_program(const Device *device, const ProgramRecipe *recipe)
{
    DeviceProgram *program = device->programs;
    while (program && !same_recipe(&program->recipe, recipe))
        program = program->next;
    return program;
}

static void keep_program(DeviceProgram *program)
{
    program->next = program->device->programs;
    program->device->programs = program;
}

static void share_build(DeviceProgram *to, const DeviceProgram *from)
{
    to->is_variant = from->is_variant;
    to->group_size = from->group_size;
    to->handle = from->handle;
}

/* Gives a fork's build to its parent. */
static bool hand_up(DeviceProgram *program, Status *status)
{
    DeviceProgram *lasting = program_new(program->device->parent, &program->recipe, status);
    if (!lasting)
        return false;
    share_build(lasting, program);
    keep_program(lasting);
    return program->is_borrowed = true;
}

/* Kernels hold their arguments, so each fork makes its own. */
static bool borrow_or_build(DeviceProgram *program, Status *status)
{
    Device *parent = program->device->parent;
    monitor_enter(parent->monitor);
    const DeviceProgram *built = find_program(parent, &program->recipe);
    program->is_borrowed = built != NULL;
    if (built)
        share_build(program, built);
    const bool ok = built ? make_kernels(program, status) : build(program, status) && hand_up(program, status);
    monitor_leave(parent->monitor);
    return ok;
}

DeviceProgram *device_program(Device *device, const ProgramRecipe *recipe, Status *status)
{
    ProgramRecipe whole = *recipe;
    whole.defines = recipe->defines ? recipe->defines : "";
    whole.variant_defines = recipe->variant_defines ? recipe->variant_defines : "";
    DeviceProgram *program = find_program(device, &whole);
    if (program)
        return program->kernels || make_kernels(program, status) ? program : NULL;

    program = program_new(device, &whole, status);
    if (!program)
        return NULL;
    if (!(device->parent ? borrow_or_build : build)(program, status)) {
        program_free(program);
        return NULL;
    }
    keep_program(program);
    return program;
}

size_t device_program_group_size(const DeviceProgram *program)
{
    return program->group_size;
}

Device *device_of_program(const DeviceProgram *program)
{
    return program->device;
}

DeviceKernel *device_kernel(DeviceProgram *program, const char *name, Status *status)
{
    for (size_t i = 0; i < program->kernel_count; i++)
        if (strcmp(program->kernels[i].name, name) == 0)
            return &program->kernels[i];
    status_set(status, ERROR_INPUT, "the program %s has no kernel %s", program->recipe.name, name);
    return NULL;
}
