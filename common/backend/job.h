/* What a job asks of a back end. */
#ifndef COMMON_BACKEND_JOB_H
#define COMMON_BACKEND_JOB_H

#include <stdint.h>

/* Rough figures, from which `auto` judges whether a device would be faster. */
typedef struct {
    double cpu_seconds;      /* on one AVX2 core */
    double single_share;     /* the part of that time that goes on floats rather than doubles */
    double launches;         /* of kernels, in all; a wait for the device counts as LAUNCHES_IN_A_WAIT */
    uint64_t memory;         /* bytes in all buffers together */
    uint64_t largest_buffer; /* bytes */
    const char *needs_cpu;   /* why no device can do this job, or NULL */
} BackendJob;

enum { LAUNCHES_IN_A_WAIT = 8 };

#endif
