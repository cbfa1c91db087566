/* An OpenCL driver that shows PoCL as GPUs of any make, and makes them fail on request: see settings.h.
 * The loader calls through the table that an object's first word points to. Platforms and devices are our own objects;
 * the others are PoCL's, with that word changed to a copy of its table in which some entries are ours. */
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <fenv.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/mock_driver/settings.h"

struct _cl_platform_id {
    const cl_icd_dispatch *table;
    size_t number;
};

struct _cl_device_id {
    const cl_icd_dispatch *table;
    const MockGpu *gpu;
    char name[64];
};

/* A driver has nowhere else to keep its state. */
static struct {
    MockSettings settings;
    cl_icd_dispatch table;
    const cl_icd_dispatch *real;
    cl_device_id device; /* the real one */
    struct _cl_platform_id platforms[MOCK_MAX];
    struct _cl_device_id devices[MOCK_MAX][MOCK_MAX];
    atomic_size_t buffers, launches, target_launches;
    cl_mem target; /* the buffer whose bits are flipped */
} mock;

static void *adopt(void *object)
{
    if (object)
        *(const cl_icd_dispatch **)object = &mock.table;
    return object;
}

static cl_int adopt_event(cl_int code, cl_event *event)
{
    if (code == CL_SUCCESS && event)
        adopt(*event);
    return code;
}

static void *refuse(cl_int code, cl_int *error)
{
    if (error)
        *error = code;
    return NULL;
}

static cl_int answer(const void *value, size_t size, size_t room, void *to, size_t *size_out)
{
    if (to && room < size)
        return CL_INVALID_VALUE;
    if (to)
        memcpy(to, value, size);
    if (size_out)
        *size_out = size;
    return CL_SUCCESS;
}

#define ANSWER(Type, value) answer(&(Type){value}, sizeof(Type), room, to, size_out)
#define ANSWER_TEXT(text) answer(text, strlen(text) + 1, room, to, size_out)

/* ---- Platforms and devices ---- */

static cl_int platform_info(cl_platform_id platform, cl_platform_info what, size_t room, void *to, size_t *size_out)
{
    (void)platform;
    return ANSWER_TEXT(what == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd"
                       : what == CL_PLATFORM_VERSION  ? "OpenCL 1.2 mock"
                                                      : "Mock");
}

static cl_int device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *to, cl_uint *count)
{
    const cl_uint gpus = type & CL_DEVICE_TYPE_GPU ? (cl_uint)mock.settings.gpu_counts[platform->number] : 0;
    for (cl_uint i = 0; to && i < gpus && i < room; i++)
        to[i] = &mock.devices[platform->number][i];
    if (count)
        *count = gpus;
    return gpus ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_int device_info(cl_device_id device, cl_device_info what, size_t room, void *to, size_t *size_out)
{
    if (what == CL_DEVICE_TYPE)
        return ANSWER(cl_device_type, CL_DEVICE_TYPE_GPU);
    if (what == CL_DEVICE_NAME)
        return ANSWER_TEXT(device->name);
    if (what == CL_DEVICE_VENDOR)
        return ANSWER_TEXT(device->gpu->vendor);
    if (what == CL_DEVICE_MAX_COMPUTE_UNITS) /* so that launches are sliced alike on every machine */
        return ANSWER(cl_uint, 1);
    if (what == CL_DEVICE_DOUBLE_FP_CONFIG && !device->gpu->has_doubles)
        return ANSWER(cl_device_fp_config, 0);
    if ((what == CL_DEVICE_GLOBAL_MEM_SIZE || what == CL_DEVICE_MAX_MEM_ALLOC_SIZE) && mock.settings.memory)
        return ANSWER(cl_ulong, mock.settings.memory);
    return mock.real->clGetDeviceInfo(mock.device, what, room, to, size_out);
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *), void *data, cl_int *error)
{
    (void)properties, (void)count, (void)devices;
    return mock.settings.no_context ? refuse(CL_DEVICE_NOT_AVAILABLE, error)
                                    : adopt(mock.real->clCreateContext(NULL, 1, &mock.device, notify, data, error));
}

static cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                     cl_int *error)
{
    (void)device;
    return adopt(mock.real->clCreateCommandQueue(context, mock.device, properties, error));
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *error)
{
    if (mock.settings.failing_buffer && ++mock.buffers >= mock.settings.failing_buffer)
        return refuse(CL_MEM_OBJECT_ALLOCATION_FAILURE, error);
    return mock.real->clCreateBuffer(context, flags, size, host, error);
}

/* ---- Programs ---- */

static bool is_to_fail(const char *text)
{
    return *mock.settings.failing_build && text && strstr(text, mock.settings.failing_build);
}

static const char unbuildable[] = "#error the mock driver was told to fail\n";

static cl_program program_from_source(cl_context context, cl_uint count, const char **sources, const size_t *lengths,
                                      cl_int *error)
{
    const size_t size = strlen(sources[0]) + 1;
    char *source = count == 1 && !lengths ? malloc(size) : NULL;
    if (!source)
        return refuse(CL_INVALID_VALUE, error);
    memcpy(source, sources[0], size);
    char *pragma = mock.settings.contracts ? strstr(source, "FP_CONTRACT OFF") : NULL;
    if (pragma) {
        pragma[strlen("FP_CONTRACT O")] = 'N';
        pragma[strlen("FP_CONTRACT ON")] = ' ';
    }
    const char *built = is_to_fail(source) ? unbuildable : source;
    cl_program program = mock.real->clCreateProgramWithSource(context, 1, &built, NULL, error);
    free(source);
    return adopt(program);
}

static cl_program program_from_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                                      const size_t *sizes, const unsigned char **binaries, cl_int *codes, cl_int *error)
{
    (void)count, (void)devices;
    return mock.settings.no_binaries
               ? refuse(CL_INVALID_BINARY, error)
               : adopt(mock.real->clCreateProgramWithBinary(context, 1, &mock.device, sizes, binaries, codes, error));
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices, const char *flags,
                    void (*notify)(cl_program, void *), void *data)
{
    (void)count, (void)devices;
    return is_to_fail(flags) ? CL_BUILD_PROGRAM_FAILURE
                             : mock.real->clBuildProgram(program, 1, &mock.device, flags, notify, data);
}

static cl_int build_info(cl_program program, cl_device_id device, cl_program_build_info what, size_t room, void *to,
                         size_t *size_out)
{
    (void)device;
    return mock.real->clGetProgramBuildInfo(program, mock.device, what, room, to, size_out);
}

static cl_int create_kernels(cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *count)
{
    const cl_int code = mock.real->clCreateKernelsInProgram(program, room, kernels, count);
    for (cl_uint i = 0; code == CL_SUCCESS && kernels && i < *count; i++)
        adopt(kernels[i]);
    return code;
}

static cl_int kernel_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what, size_t room,
                                void *to, size_t *size_out)
{
    (void)device;
    if (what == CL_KERNEL_WORK_GROUP_SIZE && mock.settings.kernel_limit)
        return ANSWER(size_t, mock.settings.kernel_limit);
    return mock.real->clGetKernelWorkGroupInfo(kernel, mock.device, what, room, to, size_out);
}

/* ---- Commands ---- */

static bool is_lost(void)
{
    return mock.settings.lost_at && mock.launches >= mock.settings.lost_at;
}

static bool has_hung(void)
{
    return mock.settings.hang_at && mock.launches >= mock.settings.hang_at;
}

static void abort_if_hung(void)
{
    if (has_hung())
        abort();
}

static bool refuses_commands(void)
{
    return is_lost() && !mock.settings.lost_quietly;
}

static bool is_target(cl_kernel kernel)
{
    char name[sizeof mock.settings.bit.kernel] = "";
    mock.real->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    return *name && strcmp(name, mock.settings.bit.kernel) == 0;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    if (index == mock.settings.bit.argument && size == sizeof(cl_mem) && is_target(kernel))
        mock.target = *(const cl_mem *)value;
    return mock.real->clSetKernelArg(kernel, index, size, value);
}

static size_t size_of(cl_mem buffer)
{
    size_t size = 0;
    mock.real->clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    return size;
}

static void flip_bits(cl_command_queue queue)
{
    const size_t size = size_of(mock.target);
    unsigned char *bytes = mock.real->clEnqueueMapBuffer(queue, mock.target, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                                         size, 0, NULL, NULL, NULL);
    if (!bytes)
        abort();
    for (size_t at = mock.settings.bit.byte; at < size;
         at += mock.settings.bit.stride ? mock.settings.bit.stride : size)
        bytes[at] ^= 1;
    mock.real->clEnqueueUnmapMemObject(queue, mock.target, bytes, 0, NULL, NULL);
}

static cl_int marker(cl_command_queue queue, cl_uint waits, const cl_event *wait_list, cl_event *event)
{
    return refuses_commands()
               ? CL_OUT_OF_RESOURCES
               : adopt_event(mock.real->clEnqueueMarkerWithWaitList(queue, waits, wait_list, event), event);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                     const size_t *items, const size_t *group, cl_uint waits, const cl_event *wait_list,
                     cl_event *event)
{
    mock.launches++;
    if (is_lost() || has_hung())
        return marker(queue, waits, wait_list, event);
    const cl_int code =
        mock.real->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, items, group, waits, wait_list, event);
    if (code == CL_SUCCESS && is_target(kernel) && ++mock.target_launches >= mock.settings.bit.launch)
        flip_bits(queue);
    return adopt_event(code, event);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size, void *to,
                          cl_uint waits, const cl_event *wait_list, cl_event *event)
{
    if (blocking)
        abort_if_hung();
    if (is_lost())
        return blocking ? CL_OUT_OF_RESOURCES : marker(queue, waits, wait_list, event);
    return adopt_event(
        mock.real->clEnqueueReadBuffer(queue, buffer, blocking, offset, size, to, waits, wait_list, event), event);
}

static cl_int event_info(cl_event event, cl_event_info what, size_t room, void *to, size_t *size_out)
{
    if (what == CL_EVENT_COMMAND_EXECUTION_STATUS && is_lost())
        return ANSWER(cl_int, CL_OUT_OF_RESOURCES);
    if (what == CL_EVENT_COMMAND_EXECUTION_STATUS && has_hung())
        return ANSWER(cl_int, CL_RUNNING);
    return mock.real->clGetEventInfo(event, what, room, to, size_out);
}

static cl_int wait_for_events(cl_uint count, const cl_event *events)
{
    abort_if_hung();
    return mock.real->clWaitForEvents(count, events);
}

static cl_int finish(cl_command_queue queue)
{
    abort_if_hung();
    return mock.real->clFinish(queue);
}

/* ---- Oclgrind 21.10 loses track of which bytes of a buffer are initialised when the host writes only some of them,
 * so there each write becomes one of the whole buffer. ---- */

static cl_int rewrite(cl_command_queue queue, cl_mem buffer, size_t offset, size_t size, const char *pattern,
                      size_t pattern_size)
{
    const size_t whole = size_of(buffer);
    char *bytes = malloc(whole);
    if (!bytes || offset + size > whole)
        abort();
    mock.real->clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, whole, bytes, 0, NULL, NULL);
    for (size_t i = 0; i < size; i++)
        bytes[offset + i] = pattern[i % pattern_size];
    const cl_int code = mock.real->clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, whole, bytes, 0, NULL, NULL);
    free(bytes);
    return code;
}

static cl_int write_whole(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                          const void *from, cl_uint waits, const cl_event *wait_list, cl_event *event)
{
    (void)blocking, (void)wait_list;
    return waits || event ? CL_INVALID_EVENT : rewrite(queue, buffer, offset, size, from, size);
}

static cl_int fill_whole(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size, size_t offset,
                         size_t size, cl_uint waits, const cl_event *wait_list, cl_event *event)
{
    (void)wait_list;
    return waits || event ? CL_INVALID_EVENT : rewrite(queue, buffer, offset, size, pattern, pattern_size);
}

/* ---- What the loader looks for ---- */

static bool open_real_driver(void)
{
    void *(*find)(const char *) = NULL;
    clIcdGetPlatformIDsKHR_fn platform_ids = NULL;
    cl_platform_id platform = NULL;
    void *library = dlopen(mock.settings.oclgrind ? mock.settings.oclgrind : "libpocl.so.2", RTLD_NOW);
    if (!library)
        return false;
    *(void **)&find = dlsym(library, "clGetExtensionFunctionAddress");
    *(void **)&platform_ids = find ? find("clIcdGetPlatformIDsKHR") : NULL;
    if (!platform_ids || platform_ids(1, &platform, NULL) != CL_SUCCESS)
        return false;
    mock.real = platform->table;
    return mock.real->clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &mock.device, NULL) == CL_SUCCESS;
}

static void fill_table(cl_icd_dispatch *table)
{
    *table = *mock.real;
    table->clGetPlatformInfo = platform_info;
    table->clGetDeviceIDs = device_ids;
    table->clGetDeviceInfo = device_info;
    table->clCreateContext = create_context;
    table->clCreateCommandQueue = create_queue;
    table->clCreateBuffer = create_buffer;
    table->clCreateProgramWithSource = program_from_source;
    table->clCreateProgramWithBinary = program_from_binary;
    table->clBuildProgram = build;
    table->clGetProgramBuildInfo = build_info;
    table->clCreateKernelsInProgram = create_kernels;
    table->clGetKernelWorkGroupInfo = kernel_group_info;
    table->clSetKernelArg = set_argument;
    table->clEnqueueMarkerWithWaitList = marker;
    table->clEnqueueNDRangeKernel = launch;
    table->clEnqueueReadBuffer = read_buffer;
    table->clGetEventInfo = event_info;
    table->clWaitForEvents = wait_for_events;
    table->clFinish = finish;
    if (mock.settings.oclgrind) {
        table->clEnqueueWriteBuffer = write_whole;
        table->clEnqueueFillBuffer = fill_whole;
    }
}

static cl_int platform_ids(cl_uint room, cl_platform_id *to, cl_uint *count)
{
    if (!mock.device) {
        mock_settings_read(&mock.settings);
        if (!open_real_driver())
            return CL_PLATFORM_NOT_FOUND_KHR;
        fill_table(&mock.table);
        if (mock.settings.changes_rounding)
            fesetround(FE_UPWARD);
    }
    for (size_t p = 0; p < mock.settings.platform_count; p++) {
        mock.platforms[p] = (struct _cl_platform_id){&mock.table, p};
        for (size_t d = 0; d < mock.settings.gpu_counts[p]; d++) {
            mock.devices[p][d] = (struct _cl_device_id){.table = &mock.table, .gpu = &mock.settings.gpus[p][d]};
            snprintf(mock.devices[p][d].name, sizeof mock.devices[p][d].name, "Mock GPU %zu.%zu", p, d);
        }
        if (to && p < room)
            to[p] = &mock.platforms[p];
    }
    if (count)
        *count = (cl_uint)mock.settings.platform_count;
    return CL_SUCCESS;
}

__attribute__((visibility("default"))) void *clGetExtensionFunctionAddress(const char *func_name)
{
    if (strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0)
        return (void *)platform_ids;
    return strcmp(func_name, "clGetPlatformInfo") == 0 ? (void *)platform_info : NULL;
}
