/* Where the arithmetic runs. One Backend lasts for the whole process and serves every engine in it: it holds the
 * threads, the instruction set, the device once one is needed, and the profile. Only the main thread calls it;
 * others get forks of it. */
#ifndef COMMON_BACKEND_BACKEND_H
#define COMMON_BACKEND_BACKEND_H

#include "common/backend/job.h"
#include "common/base/profile.h"
#include "common/cl/device.h"
#include "common/cl/options.h"
#include "common/cpu/isa.h"
#include "common/cpu/pool.h"

typedef enum { BACKEND_AUTO, BACKEND_SCALAR, BACKEND_SIMD, BACKEND_OPENCL, BACKEND_KINDS } BackendKind;

#define ISA_WIDEST ISA_COUNT

/* Start from backend_default_options. The strings must outlive the Backend. */
typedef struct {
    BackendKind kind; /* --backend */
    Isa isa;          /* --isa, or ISA_WIDEST; one that the processor lacks is refused */
    unsigned threads; /* 0 for one for each processor */
    bool cpu_only;    /* --disable-opencl, --force-no-opencl, or a BOINC task that was assigned no GPU */
    bool may_retry;   /* a BOINC GPU task that has temporary exits left: see backend_wants_retry */
    DeviceChoice choice;
    DeviceOptions device;
} BackendOptions;

BackendOptions backend_default_options(void);

/* For the command line. A failure lists the names. */
bool backend_kind_named(const char *name, BackendKind *kind, Status *status);
bool backend_isa_named(const char *name, Isa *isa, Status *status);

typedef struct Backend Backend;

/* Does not touch OpenCL. NULL on failure, such as options that contradict each other. */
Backend *backend_open(const BackendOptions *options, Status *status);
void backend_close(Backend *backend);

/* If opencl was named outright, loads its drivers on another thread, while the inputs are read. */
void backend_load_early(Backend *backend);

/* For one of `forks` threads that each run engines of their own. It has its own pool, its share of the memory, and the
 * device that the parent last started a job on, if it did. It prints nothing and never falls back: an ERROR_DEVICE is
 * the parent's to judge. While a fork works, the parent starts no job. */
Backend *backend_fork(Backend *parent, unsigned threads, size_t forks, Status *status);

/* The bytes that a job may take on the host. */
uint64_t backend_memory(const Backend *backend);

/* How many jobs of that size fit in together, on the host and on any device in use, with room to spare. */
size_t backend_room_for(const Backend *backend, uint64_t bytes);

/* How many forks would keep it busy. */
size_t backend_useful_forks(const Backend *backend);

/* For host work on any back end. `scalar` has ISA_SCALAR and one thread. */
Pool *backend_pool(const Backend *backend);
Isa backend_isa(const Backend *backend);
Profile *backend_profile(const Backend *backend);

/* Sets an engine up on a device that has passed the arithmetic check and has room for the job. If it fails, it leaves
 * nothing behind. */
typedef bool DeviceStart(void *engine, Device *device, Status *status);

/* Calls `start` on each device that should do the job. Unless one succeeds, the job is the CPU's. The first call prints
 * the line that names the back end. It fails where backend_fall_back would, and if opencl was named outright for a job
 * that needs the CPU. */
bool backend_start(Backend *backend, const BackendJob *job, DeviceStart *start, void *engine, Status *status);

/* Makes the same choice for the forks that are to share a job, and starts nothing. */
bool backend_choose(Backend *backend, const BackendJob *job, Status *status);

/* The device failed, or gave a wrong answer, as `status` says: may the job go on? If so, this has warned and cleared
 * the status, and the device is never chosen again; its buffers and tickets must still be freed. Then if backend_device
 * gives another, backend_start can move the job there; otherwise the CPU carries on. If the job may not go on, pass up
 * the status, now an ERROR_DEVICE: opencl was named outright, or backend_wants_retry now holds. */
bool backend_give_up(Backend *backend, const Device *device, Status *status);

/* The same for the device that backend_device gives. */
bool backend_fall_back(Backend *backend, Status *status);

/* Whether another device could follow the present one. */
bool backend_has_spare_device(const Backend *backend);

/* Whether the failure that came up is one that BOINC should answer by starting the task again later. */
bool backend_wants_retry(const Backend *backend);

/* Keeps the line that names the back end from being printed. */
void backend_keep_quiet(Backend *backend);

/* What was last started, or fallen back on: "opencl (NVIDIA H100)", say, or "simd (avx2, 8 threads)". */
const char *backend_description(const Backend *backend);
bool backend_on_device(const Backend *backend);
const Device *backend_device(const Backend *backend); /* NULL on the CPU */

/* For --profile at the end, and for SIGUSR1. */
void backend_print_profile(Backend *backend);

#endif
