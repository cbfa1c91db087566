/* Which of a device's answers an audit checks, how, and how often. */
#ifndef NBODY_ENGINE_OPENCL_SAMPLE_H
#define NBODY_ENGINE_OPENCL_SAMPLE_H

#include "common/base/profile.h"
#include "kernels/nbody/tree.h"

enum { SAMPLED_RUNS = 3 };

/* Runs of sorted bodies (see cpu/pullers.h). Each audit of a run has others. */
typedef struct {
    size_t count, firsts[SAMPLED_RUNS];
} AuditSample;

AuditSample audit_sample(size_t body_count, uint64_t audit);

/* To the bit, but for a NaN's sign and payload. */
bool same_vector(Vec3 a, Vec3 b);
bool same_pull(Pull a, Pull b);

/* Records an audit that began at that time, and returns when the next is due. */
double audit_finish(Profile *profile, double start_time);

#endif
