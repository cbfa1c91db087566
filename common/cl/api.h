/* The OpenCL entry points, taken from the loader at run time so that a machine without one still runs. */
#ifndef COMMON_CL_API_H
#define COMMON_CL_API_H

#include <CL/cl.h>

#include "common/base/status.h"

/* clang-format off */
#define OPENCL_FUNCTIONS(X) \
    X(GetPlatformIDs) X(GetPlatformInfo) X(GetDeviceIDs) X(GetDeviceInfo) \
    X(CreateContext) X(ReleaseContext) X(CreateCommandQueue) X(ReleaseCommandQueue) X(Flush) X(Finish) \
    X(CreateProgramWithSource) X(CreateProgramWithBinary) X(BuildProgram) X(GetProgramInfo) X(GetProgramBuildInfo) \
    X(ReleaseProgram) X(CreateKernelsInProgram) X(GetKernelInfo) X(GetKernelWorkGroupInfo) X(ReleaseKernel) \
    X(SetKernelArg) X(EnqueueNDRangeKernel) \
    X(CreateBuffer) X(ReleaseMemObject) X(EnqueueReadBuffer) X(EnqueueWriteBuffer) X(EnqueueFillBuffer) \
    X(EnqueueMapBuffer) X(EnqueueUnmapMemObject) \
    X(EnqueueMarkerWithWaitList) X(WaitForEvents) X(GetEventInfo) X(GetEventProfilingInfo) X(ReleaseEvent)
/* clang-format on */

typedef struct {
#define DECLARE(name) __typeof__(cl##name) *name;
    OPENCL_FUNCTIONS(DECLARE)
#undef DECLARE
} OpenCl;

/* Fails in the child of a process that has loaded it. */
bool opencl_load(OpenCl *cl, Status *status);

/* From now on, Finish and the releases do nothing: on a device that has hung they might never return. */
void opencl_abandon(OpenCl *cl);

void opencl_describe(Status *status, cl_int code, const char *call, const char *subject);

/* True for CL_SUCCESS. Otherwise the status names the call, what it was about, and the code. */
static inline bool opencl_ok(cl_int code, const char *call, const char *subject, Status *status)
{
    if (code != CL_SUCCESS)
        opencl_describe(status, code, call, subject);
    return code == CL_SUCCESS;
}

/* Makes a call that returns a code: OPENCL_CALL(cl, Flush, "the queue", status, queue). */
#define OPENCL_CALL(cl, name, subject, status, ...) opencl_ok((cl)->name(__VA_ARGS__), "cl" #name, subject, status)

#endif
