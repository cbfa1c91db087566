/* What the files of common/cl share. */
#ifndef COMMON_CL_INTERNAL_H
#define COMMON_CL_INTERNAL_H

#include "common/cl/open.h"
#include "common/cpu/threads.h"

enum { NAME_SIZE = 48, MAX_TIMINGS = 256, MAX_BATCHES = 3 };

/* A place in the queue. */
typedef struct {
    cl_event event;
    double work; /* Pacing's, up to there */
} Marker;

/* A launch whose duration is yet to be read. */
typedef struct {
    Marker end;
    DeviceKernel *kernel;
    size_t groups;
} Timing;

typedef struct {
    Timing pending[MAX_TIMINGS]; /* a ring */
    size_t first, count;
} Stopwatch;

/* Steps are waited for in batches, since a wait for each would cost more than a short step does. */
typedef struct {
    Marker end;
    size_t steps;
} StepBatch;

typedef struct {
    StepBatch batches[MAX_BATCHES]; /* under way, oldest first */
    size_t batch_count;
    size_t steps, commands;         /* since the last batch was closed */
    size_t stride;                  /* steps in a batch */
    double step_seconds;            /* the latest estimate */
    double last_retired;            /* when the last batch was seen to end; 0 if the queue has emptied since */
    double work;                    /* the seconds that all launches so far were expected to take */
    double work_done, work_done_at; /* how much of that was last seen to be done, and when */
    double busy_since;              /* 0 while nothing is queued */
    double rest_until;              /* --gpu-duty allows no command before this */
} Pacing;

struct Device {
    OpenCl cl;
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    Device *parent;   /* whose context this is, if device_fork made it */
    Monitor *monitor; /* held by a fork while it looks at, or adds to, its parent's programs */
    Monitor *turn;    /* likewise, during its turn */
    bool has_turn;
    DeviceInfo info;
    char platform_version[160];
    DeviceOptions options; /* with the defaults filled in */
    Profile *profile;
    DeviceProgram *programs;
    DeviceBuffer *buffers;
    DeviceBuffer *spares; /* those that a fork has freed */
    uint64_t buffer_bytes, buffers_made;
    ProfileRow *uploads, *downloads;
    Stopwatch stopwatch;
    Pacing pacing;
    bool has_hung;
    bool checking;     /* a program's known-answer check is running */
    unsigned captures; /* files written */
};

/* Kept so that an argument that has not changed is not set again. */
typedef struct {
    size_t size; /* 0 while unknown */
    bool is_buffer;
    uint64_t bits; /* a buffer's serial number, or a value of up to 8 bytes */
} SetArgument;

struct DeviceKernel {
    DeviceProgram *program;
    cl_kernel handle;
    char name[NAME_SIZE];
    cl_uint argument_count;
    SetArgument set[DEVICE_MAX_ARGUMENTS];
    ProfileRow *row;
    uint64_t launches[2]; /* by `checking` */
    double last_seconds;  /* of the latest launch that was timed */
    size_t last_groups;
    size_t slice_groups;   /* how many groups a slice may have; 0 before the first */
    bool slice_is_settled; /* slices are no longer far shorter than the target */
};

struct DeviceProgram {
    Device *device;
    DeviceProgram *next;
    ProgramRecipe recipe; /* its strings, but for the source, lie in `strings` */
    bool is_variant;
    size_t group_size;
    cl_program handle;
    bool is_borrowed;      /* the handle is the parent device's */
    DeviceKernel *kernels; /* NULL in a program that only forks have used */
    size_t kernel_count;
    char strings[];
};

struct DeviceBuffer {
    Device *device;
    DeviceBuffer *next;
    cl_mem handle;
    cl_mem_flags flags;
    char name[NAME_SIZE];
    size_t size, item_size;
    uint64_t serial;
    bool written;
    DeviceTicket *ticket; /* whose memory this is, if any */
};

/* A launch as the driver gets it. */
typedef struct {
    DeviceKernel *kernel;
    size_t offset, items, group_size;
    const DeviceArgument *arguments;
    size_t argument_count;
} Launch;

/* program.c */
void program_free(DeviceProgram *program);

/* cache.c. Neither fails: without a cache, a program is built from source. */
cl_program cache_load(const DeviceProgram *program, const char *flags);
void cache_store(const DeviceProgram *program, const char *flags);

/* buffer.c */
void buffer_note_read(DeviceBuffer *buffer, const char *reader);
bool buffer_peek(DeviceBuffer *buffer, size_t offset, size_t size, void *to, Status *status); /* an unrecorded read */
void buffers_free_all(Device *device);

/* launch.c */
bool launch_start(const Launch *launch, bool must_time, Status *status);

/* recording.c. The launch must outlive its recording. */
typedef struct Recording Recording;
Recording *recording_start(const Launch *launch, Status *status);
bool recording_finish(Recording *recording, Status *status);
void recording_free(Recording *recording);

/* timing.c */
double timing_expected(const DeviceKernel *kernel, size_t groups);
bool timing_make_room(Device *device, Status *status);
void timing_add(Device *device, Timing timing);
void timings_drop(Device *device);

/* pace.c */
void pace_before_command(Device *device);
void pace_drop(Device *device);

/* Sleeps until the device has passed the marker, in the way that the polling mode says. */
bool pace_wait(Device *device, Marker marker, Status *status);

#endif
