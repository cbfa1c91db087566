/* Which OpenCL device to take, and how to treat it. */
#ifndef COMMON_CL_OPTIONS_H
#define COMMON_CL_OPTIONS_H

#include <stdbool.h>

enum { DEVICE_ANY = -1 };

/* Whatever is DEVICE_ANY or NULL is left open. */
typedef struct {
    int platform;       /* --platform */
    int device;         /* --device: within the platform if one is named, else across all, GPUs first */
    const char *vendor; /* --platform-vendor */

    /* What a BOINC client assigned. */
    bool assigned;
    const char *assigned_vendor; /* gpu_type, which may be empty */
    int assigned_index;          /* gpu_opencl_dev_index, which counts the GPUs of one platform */
    int assigned_number;         /* gpu_device_num, which counts those of one vendor */
} DeviceChoice;

/* --gpu-polling-mode; a positive number polls every so many milliseconds. */
enum { POLLING_AUTOMATIC = -2, POLLING_BLOCK = -1, POLLING_SLEEP_THEN_BLOCK = 0 };

/* A number outside its range stands for the default. */
typedef struct {
    double target_frequency; /* --gpu-target-frequency, in Hz; 60 */
    bool non_responsive;     /* --non-responsive */
    int polling_mode;        /* --gpu-polling-mode */
    double wait_factor;      /* --gpu-wait-factor, in (0.01, 10]; 0.75 */
    double duty_percent;     /* --gpu-duty, in (0, 100]; 100 */
} Politeness;

typedef struct {
    Politeness politeness;
    double timeout;              /* --gpu-timeout, in seconds; 0 for the default */
    int group_limit;             /* --cl-group-limit: a cap on the work-group size; 0 for none */
    bool portable_only;          /* --force-no-il-kernel */
    bool unchecked;              /* --cl-unchecked: programs skip their known-answer checks */
    bool verbose;                /* --verbose */
    bool time_every_launch;      /* --profile; without it a sample is timed */
    bool debug_checks;           /* report leaks, and reads of buffers that nothing wrote */
    const char *cache_folder;    /* --cl-cache: NULL for the default, empty for none */
    const char *capture_folder;  /* --cl-capture */
    const char *capture_pattern; /* --cl-capture-launches: a list of KERNEL[:N[-M]], where * is every kernel */
} DeviceOptions;

#endif
