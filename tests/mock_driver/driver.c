/* An OpenCL driver that shows PoCL as GPUs of any make, and makes them fail on request: see settings.h. */
#include <dlfcn.h>
#include <fenv.h>
#include <stdio.h>

#include "tests/mock_driver/objects.h"

struct _cl_platform_id {
    const cl_icd_dispatch *table;
    size_t number;
};

struct _cl_device_id {
    Card *card;
};

/* A driver has nowhere else to keep its state. */
static struct {
    MockSettings settings;
    cl_icd_dispatch table;
    const cl_icd_dispatch *real;
    cl_device_id device; /* the real one */
    struct _cl_platform_id platforms[MOCK_MAX];
    struct _cl_device_id devices[MOCK_MAX][MOCK_MAX];
    Card cards[MOCK_MAX][MOCK_MAX];
} mock;

/* ---- Platforms and devices ---- */

static cl_int platform_info(cl_platform_id platform, cl_platform_info what, size_t room, void *to, size_t *size_out)
{
    if (what == CL_PLATFORM_NAME && mock.settings.gpu_counts[platform->number] > 0)
        return ANSWER_TEXT(mock.settings.gpus[platform->number][0].driver);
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

enum { BUS_INFO_KHR = 0x410f, TOPOLOGY_AMD = 0x4037, BUS_NV = 0x4008, SLOT_NV = 0x4009 };

/* Every card is device 1 of its bus. */
static cl_int bus_info(const MockGpu *gpu, cl_device_info what, size_t room, void *to, size_t *size_out)
{
    const cl_uint standard[4] = {0, gpu->bus, 1, 0};
    const cl_uchar topology[24] = {[0] = 1, [21] = (cl_uchar)gpu->amd_bus, [22] = 1};
    if (what == BUS_INFO_KHR && gpu->bus)
        return answer(standard, sizeof standard, room, to, size_out);
    if (what == TOPOLOGY_AMD && gpu->amd_bus)
        return answer(topology, sizeof topology, room, to, size_out);
    if ((what == BUS_NV || what == SLOT_NV) && gpu->nv_bus)
        return ANSWER(cl_uint, what == BUS_NV ? gpu->nv_bus : 1 << 3);
    return CL_INVALID_VALUE;
}

static cl_int device_info(cl_device_id device, cl_device_info what, size_t room, void *to, size_t *size_out)
{
    Card *card = card_of(device);
    if (what == CL_DEVICE_TYPE)
        return ANSWER(cl_device_type, CL_DEVICE_TYPE_GPU);
    if (what == CL_DEVICE_NAME)
        return ANSWER_TEXT(card->gpu->name);
    if (what == CL_DEVICE_VENDOR)
        return ANSWER_TEXT(card->gpu->vendor);
    if (what == CL_DEVICE_MAX_COMPUTE_UNITS) /* so that launches are sliced alike on every machine */
        return ANSWER(cl_uint, card->gpu->units);
    if (what == CL_DEVICE_DOUBLE_FP_CONFIG && !card->gpu->has_doubles)
        return ANSWER(cl_device_fp_config, 0);
    if ((what == CL_DEVICE_GLOBAL_MEM_SIZE || what == CL_DEVICE_MAX_MEM_ALLOC_SIZE) && card->faults.memory)
        return ANSWER(cl_ulong, card->faults.memory);
    if (what == BUS_INFO_KHR || what == TOPOLOGY_AMD || what == BUS_NV || what == SLOT_NV)
        return bus_info(card->gpu, what, room, to, size_out);
    return card->real->clGetDeviceInfo(card->device, what, room, to, size_out);
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *), void *data, cl_int *error)
{
    (void)properties, (void)count;
    Card *card = card_of(devices[0]);
    if (mock.settings.traces)
        fprintf(stderr, "mock driver: opening %s\n", card->gpu->name);
    return card->faults.no_context
               ? refuse(CL_DEVICE_NOT_AVAILABLE, error)
               : adopt(card, card->real->clCreateContext(NULL, 1, &card->device, notify, data, error));
}

static cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                     cl_int *error)
{
    Card *card = card_of(context);
    (void)device;
    return adopt(card, card->real->clCreateCommandQueue(context, card->device, properties, error));
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *error)
{
    Card *card = card_of(context);
    if (card->faults.failing_buffer && ++card->buffers >= card->faults.failing_buffer)
        return refuse(CL_MEM_OBJECT_ALLOCATION_FAILURE, error);
    return card->real->clCreateBuffer(context, flags, size, host, error);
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
    mock_programs(table);
    mock_commands(table, mock.settings.oclgrind != NULL);
}

static void make_gpus(size_t platform)
{
    mock.platforms[platform] = (struct _cl_platform_id){&mock.table, platform};
    for (size_t i = 0; i < mock.settings.gpu_counts[platform]; i++) {
        Card *card = mock.devices[platform][i].card = &mock.cards[platform][i];
        card->table = mock.table;
        card->real = mock.real;
        card->device = mock.device;
        card->gpu = &mock.settings.gpus[platform][i];
        if (!card->gpu->is_sound)
            card->faults = mock.settings.faults;
    }
}

static cl_int platform_ids(cl_uint room, cl_platform_id *to, cl_uint *count)
{
    if (!mock.device) {
        mock_settings_read(&mock.settings);
        if (!open_real_driver())
            return CL_PLATFORM_NOT_FOUND_KHR;
        fill_table(&mock.table);
        for (size_t p = 0; p < mock.settings.platform_count; p++)
            make_gpus(p);
        if (mock.settings.changes_rounding)
            fesetround(FE_UPWARD);
    }
    for (size_t p = 0; to && p < mock.settings.platform_count && p < room; p++)
        to[p] = &mock.platforms[p];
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
