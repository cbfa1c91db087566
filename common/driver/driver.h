/* All of a program that does not depend on what it computes: the command line, BOINC, the loop round a job, result
 * files and the exit status. */
#ifndef COMMON_DRIVER_DRIVER_H
#define COMMON_DRIVER_DRIVER_H

#include "common/base/pulse.h"
#include "common/cli/shared.h"
#include "common/driver/job.h"
#include "common/fit/parameter.h"
#include "common/report/report.h"
#include "common/text/ecsv.h"

/* The exit statuses that both programs share. */
enum { EXIT_FAILED = 1, EXIT_MISMATCH = 20, EXIT_STOPPED = 21 };

typedef struct Driver Driver;

typedef struct {
    Syntax syntax;
    const char *dialect; /* optional: ends the version line, with the stock client's version that it follows */
    unsigned base_revision, newest_revision; /* the lowest and the highest physics revision that a run can have */
    const char *checkpoint;                  /* the default file name */

    /* Optional: the exit status for a failure other than a stop or a mismatch. Without it that is EXIT_FAILED. */
    int (*exit_status)(const Status *failure);

    /* Optional: turns the program's own flags into shared options, before the back end is opened. */
    bool (*configure)(void *options, SharedOptions *shared, Status *status);

    /* Optional: the program's part of --self-test, on one back end. */
    bool (*self_test)(Backend *backend, Status *status);

    /* Everything but --help, --version, --compare and the device actions. It reads the inputs, checks the outputs,
     * and calls driver_run with a job, or fills in driver_result itself. */
    bool (*run)(Driver *driver, const void *options, Status *status);
} Program;

/* The whole of main. `options` is the program's own struct, holding its defaults. Once `run` returns, this writes
 * --result, deals with --validate and --profile, prints any error and then the tags, and removes the checkpoint. */
int driver_main(const Program *program, void *options, int argc, char **argv);

const SharedOptions *driver_options(const Driver *driver);
Backend *driver_backend(const Driver *driver);
Result *driver_result(Driver *driver);
Report *driver_report(Driver *driver); /* NULL without --report; the driver adds the tags, and writes it */
Pulse driver_pulse(Driver *driver);

/* Says that the run uses a method of that physics revision. The run's own is the highest of them. A job says so
 * before its `start` returns. */
void driver_use_revision(Driver *driver, unsigned revision);

/* The program, its command line and the like, for ECSV files. It includes the result's seed and input digest once
 * those are set, and lasts until the next call. */
Provenance driver_provenance(Driver *driver);

/* --seed, or else one drawn at random. */
uint32_t driver_seed(const Driver *driver);

/* Whether a request to stop has been noticed, so that a checkpoint would be the last. */
bool driver_is_stopping(const Driver *driver);

/* Whether a BOINC client started us. */
bool driver_on_grid(const Driver *driver);

/* The real name behind a BOINC logical name, or the name itself; it lasts as long as the driver. NULL on failure, as
 * for a link that leads out of the project's folder. FLAG_FILE members, with their defaults, are resolved already. */
const char *driver_resolve(Driver *driver, const char *name, Status *status);

/* Fails unless the file could be written, and is none of the run's other files. For a flag's own file, pass the
 * flag's very pointer. NULL and "" pass. */
bool driver_check_output(Driver *driver, const char *path, Status *status);

/* For a file that is named at run time and written at once, or removed: fails if it is one of the run's other files. */
bool driver_check_clash(const Driver *driver, const char *path, Status *status);

/* For an input that no flag names: fails if an output would overwrite it, and keeps later outputs from doing so. */
bool driver_add_input(Driver *driver, const char *path, Status *status);

/* Starts the job, from a checkpoint if one fits, and takes it to its end. A request to stop is a failure like any
 * other: pass it up. The checkpoint goes once the whole program has succeeded, unless it is to be kept.
 * A job's `finish` may run another job, which then has no checkpoints: the first one's stays as it is. */
bool driver_run(Driver *driver, const Job *job, bool keep_checkpoint, Status *status);

/* What --estimate prints, for BOINC's create_work. */
typedef struct {
    double steps; /* of a simulation, or parameter sets */
    double operations;
    double memory_bytes, disk_bytes;
} Estimate;

void driver_print_estimate(const Estimate *estimate);

/* What follows that: the number of search parameters, and then a line for each. */
void driver_print_parameter_count(size_t count);
void driver_print_parameter(const FitParameter *parameter, const char *value);

#endif
