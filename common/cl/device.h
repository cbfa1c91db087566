/* An open OpenCL device: programs, buffers, launches and waiting. Commands run in the order given, and a failure may
 * surface in a later call than the one that caused it. One thread at a time uses a device and all that is on it. */
#ifndef COMMON_CL_DEVICE_H
#define COMMON_CL_DEVICE_H

#include <stddef.h>
#include <stdint.h>

#include "common/base/status.h"

typedef struct Device Device;
typedef struct DeviceProgram DeviceProgram;
typedef struct DeviceKernel DeviceKernel;
typedef struct DeviceBuffer DeviceBuffer;
typedef struct DeviceTicket DeviceTicket;

typedef enum { VENDOR_OTHER, VENDOR_NVIDIA, VENDOR_AMD, VENDOR_INTEL, VENDOR_APPLE } DeviceVendor;

/* What the driver says of a device. */
typedef struct {
    char name[128], vendor_name[128], driver[128], version[128];
    DeviceVendor vendor;
    bool is_gpu, has_doubles;
    unsigned compute_units, megahertz;
    uint64_t memory, largest_buffer, local_memory; /* in bytes */
    size_t group_limit; /* the largest power of two allowed as a work-group size, by the device and by the user */
} DeviceInfo;

const DeviceInfo *device_info(const Device *device);

/* ---- Programs. They and their kernels belong to the device, which builds each only once. ---- */

typedef struct {
    const char *name;
    const char *source;  /* must outlive the device, as embedded source does */
    const char *defines; /* such as "-DQUADRUPOLES=1"; may be NULL */

    /* The kernels get GROUP_SIZE as a define: this power of two, or a smaller one if the device or a kernel's needs
     * allow no more. 0 asks for the largest. */
    size_t group_size;

    /* On this vendor's GPUs, the program is first tried with these defines added. NULL for no variant. */
    DeviceVendor variant_vendor;
    const char *variant_defines;

    /* Known answers, run once on each new build; may be NULL. A variant that fails yields to the portable source. */
    bool (*check)(void *context, DeviceProgram *program, Status *status);
    void *check_context;
} ProgramRecipe;

/* NULL on failure, with the start of the build log in the status. */
DeviceProgram *device_program(Device *device, const ProgramRecipe *recipe, Status *status);
size_t device_program_group_size(const DeviceProgram *program);
Device *device_of_program(const DeviceProgram *program);
DeviceKernel *device_kernel(DeviceProgram *program, const char *name, Status *status);

/* ---- Buffers. Offsets and sizes are in bytes, and are checked. ---- */

/* Room for `count` items, which may be 0; the contents are undefined. */
DeviceBuffer *device_buffer_new(Device *device, const char *name, size_t count, size_t item_size, Status *status);
void device_buffer_free(DeviceBuffer *buffer);
size_t device_buffer_size(const DeviceBuffer *buffer);

/* These two wait for all earlier commands. */
bool device_write(DeviceBuffer *buffer, size_t offset, size_t size, const void *from, Status *status);
bool device_read(DeviceBuffer *buffer, size_t offset, size_t size, void *to, Status *status);

/* It does not wait. `size` is a multiple of 4. */
bool device_fill(DeviceBuffer *buffer, size_t offset, size_t size, uint32_t word, Status *status);

/* A ticket is pinned host memory that reads arrive in while the host goes on. Make it once and use it many times. */
DeviceTicket *device_ticket_new(Device *device, const char *name, size_t size, Status *status);
void device_ticket_free(DeviceTicket *ticket);

/* Starts a read into the ticket at `to_offset`. Several may be started before one wait. */
bool device_read_later(DeviceTicket *ticket, size_t to_offset, DeviceBuffer *buffer, size_t offset, size_t size,
                       Status *status);

/* For the other direction: its memory, to be filled, and the start of a write from there. The memory must then be left
 * alone until a later command has been waited for. */
void *device_ticket_memory(DeviceTicket *ticket);
bool device_write_later(DeviceTicket *ticket, DeviceBuffer *buffer, size_t size, Status *status);

/* Sleeps until the ticket's reads are done. The bytes last until its next read. NULL on failure. */
const void *device_ticket_wait(DeviceTicket *ticket, Status *status);

/* ---- Launches ---- */

typedef enum { ARGUMENT_VALUE, ARGUMENT_IN, ARGUMENT_OUT, ARGUMENT_IN_OUT } ArgumentKind;
enum { DEVICE_MAX_ARGUMENTS = 32 };

typedef struct {
    ArgumentKind kind;
    DeviceBuffer *buffer;
    const void *value;
    size_t size;
} DeviceArgument;

/* Buffers say how the kernel uses them, so that a debug build can report a read of one that nothing wrote.
 * A NULL buffer is a null pointer. */
/* clang-format off */
#define ARG_IN(b) {.kind = ARGUMENT_IN, .buffer = (b)}
#define ARG_OUT(b) {.kind = ARGUMENT_OUT, .buffer = (b)}
#define ARG_IN_OUT(b) {.kind = ARGUMENT_IN_OUT, .buffer = (b)}
#define ARG_VALUE(lvalue) {.kind = ARGUMENT_VALUE, .value = &(lvalue), .size = sizeof(lvalue)} /* a struct, say */
#define ARG_UINT(n) ARG_VALUE((uint32_t){(uint32_t)(n)})
/* clang-format on */

/* Sets all of the kernel's arguments and starts `items` work-items, rounded up to whole groups of `group_size`
 * (0 for the program's GROUP_SIZE). It does not wait. No items is no launch.
 *     DEVICE_LAUNCH(drift, count, 0, status, ARG_IN_OUT(positions), ARG_IN(velocities), ARG_UINT(count)) */
#define DEVICE_LAUNCH(kernel, items, group_size, status, ...)                                                          \
    device_launch(kernel, items, group_size, DEVICE_ARGUMENTS(__VA_ARGS__), status)

/* The same for a kernel that may run long and whose groups are independent: it is cut into launches that last about
 * 1 / --gpu-target-frequency, with pacing between them. Each starts at a global offset, which get_global_id includes
 * and get_group_id does not. */
#define DEVICE_LAUNCH_SLICED(kernel, items, group_size, status, ...)                                                   \
    device_launch_sliced(kernel, items, group_size, DEVICE_ARGUMENTS(__VA_ARGS__), status)

#define DEVICE_ARGUMENTS(...)                                                                                          \
    (const DeviceArgument[]){__VA_ARGS__}, sizeof((const DeviceArgument[]){__VA_ARGS__}) / sizeof(DeviceArgument)

bool device_launch(DeviceKernel *kernel, size_t items, size_t group_size, const DeviceArgument *arguments, size_t count,
                   Status *status);
bool device_launch_sliced(DeviceKernel *kernel, size_t items, size_t group_size, const DeviceArgument *arguments,
                          size_t count, Status *status);

/* ---- Waiting ---- */

/* A driver serves its threads one call at a time, and each change of thread costs several calls' worth. So a fork that
 * has a burst of commands takes a turn for all of them. Its next wait ends the turn too. */
void device_take_turn(Device *device);
void device_end_turn(Device *device);

/* Call it once a step. It sleeps as needed to keep the host only a little ahead, and to honour --gpu-duty. */
bool device_pace(Device *device, Status *status);

/* Sleeps until every command is done. */
bool device_finish(Device *device, Status *status);

#endif
