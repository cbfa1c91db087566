#include "common/cl/api.h"

#include <CL/cl_ext.h>
#include <stdatomic.h>
#include <stddef.h>
#include <string.h>

#include "common/base/array.h"
#include "common/base/system.h"

static const struct {
    const char *name;
    size_t offset;
} functions[] = {
#define ROW(name) {"cl" #name, offsetof(OpenCl, name)},
    OPENCL_FUNCTIONS(ROW)
#undef ROW
};

/* A fork copies a driver's state but not its threads, so the child would wait for them for ever. */
static bool claim_drivers(Status *status)
{
    static atomic_long owner;
    const long process = system_process_id();
    long earlier = 0;
    return atomic_compare_exchange_strong(&owner, &earlier, process) || earlier == process ||
           fail(status, "OpenCL's drivers were loaded before this process was forked: use the spawn start method for "
                        "workers, or the simd back end");
}

/* The library stays open: drivers start threads and register exit handlers, and crash if they are unloaded. */
bool opencl_load(OpenCl *cl, Status *status)
{
    SystemLibrary *library = system_library_open("libOpenCL.so.1", status);
    if (!library)
        return fail_within(status, "no OpenCL loader");
    if (!claim_drivers(status))
        return false;
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        const SystemFunction function = system_library_function(library, functions[i].name);
        if (!function)
            return fail(status, "the OpenCL loader is older than version 1.2: it lacks %s", functions[i].name);
        memcpy((char *)cl + functions[i].offset, &function, sizeof function);
    }
    return true;
}

/* clang-format off */
#define BLOCKING_FUNCTIONS(X) \
    X(Finish, cl_command_queue) X(ReleaseCommandQueue, cl_command_queue) X(ReleaseContext, cl_context) \
    X(ReleaseProgram, cl_program) X(ReleaseKernel, cl_kernel) X(ReleaseMemObject, cl_mem) X(ReleaseEvent, cl_event)

#define DEFINE(name, Object) static cl_int CL_API_CALL skip_##name(Object object) { (void)object; return CL_SUCCESS; }
BLOCKING_FUNCTIONS(DEFINE)
#undef DEFINE
/* clang-format on */

void opencl_abandon(OpenCl *cl)
{
#define REPLACE(name, Object) cl->name = skip_##name;
    BLOCKING_FUNCTIONS(REPLACE)
#undef REPLACE
}

static const char *code_name(cl_int code)
{
    /* clang-format off */
#define ROW(name) {CL_##name, "CL_" #name}
    static const struct {
        cl_int code;
        const char *name;
    } codes[] = {
        ROW(DEVICE_NOT_FOUND), ROW(DEVICE_NOT_AVAILABLE), ROW(COMPILER_NOT_AVAILABLE),
        ROW(MEM_OBJECT_ALLOCATION_FAILURE), ROW(OUT_OF_RESOURCES), ROW(OUT_OF_HOST_MEMORY),
        ROW(PROFILING_INFO_NOT_AVAILABLE), ROW(MEM_COPY_OVERLAP), ROW(BUILD_PROGRAM_FAILURE), ROW(MAP_FAILURE),
        ROW(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST), ROW(INVALID_VALUE), ROW(INVALID_DEVICE_TYPE),
        ROW(INVALID_PLATFORM), ROW(INVALID_DEVICE), ROW(INVALID_CONTEXT), ROW(INVALID_QUEUE_PROPERTIES),
        ROW(INVALID_COMMAND_QUEUE), ROW(INVALID_HOST_PTR), ROW(INVALID_MEM_OBJECT), ROW(INVALID_BINARY),
        ROW(INVALID_BUILD_OPTIONS), ROW(INVALID_PROGRAM), ROW(INVALID_PROGRAM_EXECUTABLE), ROW(INVALID_KERNEL_NAME),
        ROW(INVALID_KERNEL_DEFINITION), ROW(INVALID_KERNEL), ROW(INVALID_ARG_INDEX), ROW(INVALID_ARG_VALUE),
        ROW(INVALID_ARG_SIZE), ROW(INVALID_KERNEL_ARGS), ROW(INVALID_WORK_DIMENSION), ROW(INVALID_WORK_GROUP_SIZE),
        ROW(INVALID_WORK_ITEM_SIZE), ROW(INVALID_GLOBAL_OFFSET), ROW(INVALID_EVENT_WAIT_LIST), ROW(INVALID_EVENT),
        ROW(INVALID_OPERATION), ROW(INVALID_BUFFER_SIZE), ROW(INVALID_GLOBAL_WORK_SIZE), ROW(PLATFORM_NOT_FOUND_KHR),
    };
#undef ROW
    /* clang-format on */
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        if (codes[i].code == code)
            return codes[i].name;
    return "the driver's own code";
}

void opencl_describe(Status *status, cl_int code, const char *call, const char *subject)
{
    status_set(status, ERROR_INPUT, "%s failed for %s: %s (%d)", call, subject, code_name(code), code);
}
