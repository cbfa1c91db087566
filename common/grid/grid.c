#include "common/grid/grid.h"

#include <math.h>
#include <string.h>

#include "common/base/log.h"
#include "common/base/system.h"
#include "common/text/number.h"

/* After so many tries at a GPU that is busy or lost, the CPU takes over. */
enum { MOST_RETRIES = 3, RETRY_SECONDS = 120 };

static const char task_data[] = "init_data.xml";
static const char retry_note[] = "the GPU cannot be used now";

/* The client keeps stderr across a task's starts, so that file is the record of what has been said already. */
static size_t lines_logged(const char *start)
{
    FILE *file = fopen("stderr.txt", "r");
    char line[256];
    size_t count = 0;

    while (file && fgets(line, sizeof line, file))
        count += strncmp(line, start, strlen(start)) == 0;
    if (file)
        fclose(file);
    return count;
}

/* The number in <name>...</name>, where an empty <name/> is 1. */
static bool preference(const char *xml, const char *name, double *value)
{
    char opening[64];
    snprintf(opening, sizeof opening, "<%s", name);
    const char *at = strstr(xml, opening);
    if (!at)
        return false;
    at += strlen(opening);
    *value = 1;
    return *at == '/' || (*at == '>' && number_parse(span_trim((Span){at + 1, at + strcspn(at, "<")}), value));
}

static void apply_preferences(const char *xml, bool has_gpu, SharedOptions *options)
{
    Politeness *politeness = &options->backend.device.politeness;
    double value;

    if (politeness->target_frequency == 0 && preference(xml, "gpu_target_frequency", &value))
        politeness->target_frequency = value;
    if (politeness->wait_factor == 0 && preference(xml, "gpu_wait_factor", &value))
        politeness->wait_factor = value;
    if (preference(xml, "gpu_non_responsive", &value) && value != 0)
        politeness->non_responsive = true;
    if (preference(xml, "no_gpu_checkpoint", &value) && value != 0)
        options->no_gpu_checkpoints = true;
    if (has_gpu && options->priority < 0 && preference(xml, "gpu_process_priority", &value) && value >= 0 && value <= 4)
        options->priority = (int)value;
}

void grid_apply_task(const ClientTask *task, SharedOptions *options)
{
    BackendOptions *backend = &options->backend;
    const bool has_gpu = task->gpus > 0 || task->gpu_type[0];

    if (backend->threads == 0)
        backend->threads = task->cpus >= 1 ? (unsigned)fmin(task->cpus, POOL_MAX_THREADS) : 1;
    if (has_gpu) {
        backend->choice.assigned = true;
        backend->choice.assigned_vendor = task->gpu_type;
        backend->choice.assigned_index = task->gpu_index;
        backend->choice.assigned_number = task->gpu_number;
    } else if (backend->kind == BACKEND_AUTO) {
        backend->cpu_only = true;
    }
    if (!backend->device.cache_folder)
        backend->device.cache_folder = task->project_folder;
    apply_preferences(task->project_preferences, has_gpu, options);
}

bool grid_join(const Client **client, const char *version_line, SharedOptions *options, Status *status)
{
#ifdef HALOSTREAM_BOINC
    const Client *library = &boinc_client;
#else
    const Client *library = NULL;
#endif
    ClientTask task;

    *client = NULL;
    if (system_file_kind(task_data) == FILE_MISSING)
        return true;
    if (!library)
        return fail(status, "init_data.xml shows that this is a BOINC task, but this build has no BOINC support");
    if (!library->start(options->debug_boinc, &task))
        return fail(status, "BOINC's library cannot start");
    *client = library;

    if (lines_logged("<search_application>") == 0)
        fprintf(stderr, "<search_application> %s </search_application>\n", version_line);
    grid_apply_task(&task, options);
    options->backend.may_retry = options->backend.choice.assigned && lines_logged(retry_note) < MOST_RETRIES;
    return true;
}

bool grid_may_open(const Client *client, const char *name, const char *path, Status *status)
{
    const char *project = client->project_folder();
    const bool strays = strcmp(name, path) != 0 && *project && !system_is_within(path, project);
    return (!strays && !system_same_file(path, task_data)) ||
           fail(status, "'%.200s' is not the logical name of one of the task's files", name);
}

bool grid_has_reported(const Result *result)
{
    char opening[sizeof result->tags->name + 2];
    if (result->tag_count == 0)
        return false;
    snprintf(opening, sizeof opening, "<%s>", result->tags[result->tag_count - 1].name);
    return lines_logged(opening) > 0;
}

void grid_retry_later(const Client *client, const char *why)
{
    log_note("%s, so the task will start again in %d s: %s", retry_note, RETRY_SECONDS, why);
    client->retry_later(RETRY_SECONDS, retry_note);
}
