/* The actions that examine a machine instead of running a workunit. Their reports go to stdout. */
#ifndef COMMON_BACKEND_DIAGNOSIS_H
#define COMMON_BACKEND_DIAGNOSIS_H

#include "common/backend/backend.h"

/* --list-devices. A machine without OpenCL is no failure. */
void diagnosis_list_devices(const BackendOptions *options);

/* Runs a program's engines on `backend`, whose kind is never `auto`, and fails unless they give answers known
 * beforehand, to the bit. It should take a second or less with SIMD. */
typedef bool KnownAnswers(Backend *backend, Status *status);

/* --self-test: `answers` on each instruction set and usable device that the options leave open. */
bool diagnosis_self_test(const BackendOptions *options, KnownAnswers *answers, Status *status);

/* --cl-replay. If it ran but the outputs differ, it fails with ERROR_MISMATCH. */
bool diagnosis_replay(const BackendOptions *options, const char *path, Status *status);

#endif
