// The only C++ in the project: BOINC's task data and its temporary exit cannot be reached from C.
#include <boinc_api.h>
#include <diagnostics.h>

#include <chrono>
#include <thread>

extern "C" {
#include "common/grid/client.h"
}

static APP_INIT_DATA data; // set once, at the start; the task's strings point into it

static bool start(bool diagnostics, ClientTask *task)
{
    // Left to act by itself, the library stops threads anywhere, and never obeys a quit that comes while suspended.
    BOINC_OPTIONS options;
    boinc_options_defaults(options);
    options.direct_process_action = 0;

    if (diagnostics) // NOLINTNEXTLINE(misc-redundant-expression): the defaults may hold a flag already
        boinc_init_diagnostics(BOINC_DIAG_DEFAULTS | BOINC_DIAG_HEAPCHECKENABLED | BOINC_DIAG_REDIRECTSTDOUT);
    if (boinc_init_options(&options) != 0 || boinc_get_init_data(data) != 0)
        return false;

    task->cpus = data.ncpus;
    task->gpus = data.gpu_usage;
    task->gpu_type = data.gpu_type;
    task->gpu_index = data.gpu_opencl_dev_index;
    task->gpu_number = data.gpu_device_num;
    task->project_folder = data.project_dir;
    task->project_preferences = data.project_preferences ? data.project_preferences : "";
    return true;
}

static ClientOrder order()
{
    BOINC_STATUS status;
    boinc_get_status(&status);
    if (status.abort_request)
        return CLIENT_ABORT;
    if (status.quit_request || status.no_heartbeat)
        return CLIENT_QUIT;
    return status.suspended ? CLIENT_SUSPEND : CLIENT_RUN;
}

static void report_progress(double fraction)
{
    boinc_fraction_done(fraction);
}

static bool wants_checkpoint()
{
    return boinc_time_to_checkpoint() != 0;
}

static void checkpoint_done(bool written)
{
    if (written)
        boinc_checkpoint_completed();
    else
        boinc_end_critical_section();
}

// The library sends no status while the task is suspended, nor while an older one lies unread.
static void report_checkpoint(double cpu_seconds, double patience)
{
    const int nap_milliseconds = 20;
    BOINC_STATUS status;
    boinc_get_status(&status);
    if (!app_client_shm || status.no_heartbeat)
        return;

    MSG_CHANNEL &mailbox = app_client_shm->shm->app_status;
    char older[MSG_CHANNEL_SIZE];
    mailbox.get_msg(older);
    const double total = data.wu_cpu_time + cpu_seconds;
    boinc_report_app_status(total, total, boinc_get_fraction_done());
    for (int left = static_cast<int>(1000 * patience); left > 0 && mailbox.has_msg(); left -= nap_milliseconds)
        std::this_thread::sleep_for(std::chrono::milliseconds(nap_milliseconds));
}

static void resolve(const char *logical_name, char *real_name, size_t size)
{
    boinc_resolve_filename(logical_name, real_name, static_cast<int>(size));
}

static const char *project_folder()
{
    return data.project_dir;
}

static void finish(int exit_status)
{
    boinc_finish(exit_status);
}

static void retry_later(int seconds, const char *reason)
{
    boinc_temporary_exit(seconds, reason);
}

const Client boinc_client = {
    start,   order,          report_progress, wants_checkpoint, checkpoint_done, report_checkpoint,
    resolve, project_folder, finish,          retry_later};
