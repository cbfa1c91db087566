/* What running as a BOINC task changes. */
#ifndef COMMON_GRID_GRID_H
#define COMMON_GRID_GRID_H

#include "common/cli/shared.h"
#include "common/grid/client.h"
#include "common/result/result.h"

/* Sets `*client` to NULL, and touches nothing, unless a client started us. Otherwise it fills in the options that the
 * command line left open from the task's assignment, and prints <search_application> on the task's first start. */
bool grid_join(const Client **client, const char *version_line, SharedOptions *options, Status *status);

/* The part of grid_join that follows from the task alone. */
void grid_apply_task(const ClientTask *task, SharedOptions *options);

/* For a name that a workunit chose, and the path behind it. The task's data holds the volunteer's password, and an
 * input that was copied into the slot can pose as one of the client's links. */
bool grid_may_open(const Client *client, const char *name, const char *path, Status *status);

/* Whether an earlier start of this task printed these tags, and died before the client learnt that it had finished. */
bool grid_has_reported(const Result *result);

/* Ends the process, to be started again later. `options->backend.may_retry` limits how often. */
void grid_retry_later(const Client *client, const char *why);

#endif
