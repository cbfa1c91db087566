#include "nbody/run/snapshots.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/base/output.h"
#include "common/base/system.h"

#define STEM "step-"

static const Context *context_of(const Snapshots *snapshots)
{
    return &snapshots->files->setup->workunit.context;
}

/* The workunit's MultiOutput */

static uint64_t output_period(const Context *context)
{
    return context->output_frequency >= 1 ? (uint64_t)fmin(context->output_frequency, 1e18) : 1;
}

static bool is_periodic(const Context *context, uint64_t step)
{
    return context->multi_output && step < context->steps && (step + 1) % output_period(context) == 0;
}

static bool periodic_name(const Snapshots *snapshots, uint64_t step, Path *path, Status *status)
{
    const Path name = path_format("%" PRIu64, step);
    const char *real = files_workunit_output(snapshots->files, name.text, status);
    if (real)
        *path = path_format("%s", real);
    return real != NULL;
}

/* --snapshots: the states after floor(k steps / (N - 1)) steps, for k from 0 to N - 1; or the last one alone. */

static bool is_snapshot(const Snapshots *snapshots, uint64_t step)
{
    const uint64_t steps = context_of(snapshots)->steps, count = snapshots->files->snapshot_count;
    return count > 0 &&
           (step == steps || (count > 1 && pieces_of(step * (count - 1), steps) * steps / (count - 1) == step));
}

static Path folder_name(const Snapshots *snapshots)
{
    const char *folder = snapshots->files->options->snapshots.second;
    size_t length = strlen(folder);
    while (length > 1 && folder[length - 1] == '/')
        length--;
    return path_format("%.*s", (int)length, folder);
}

static Path snapshot_name(const Snapshots *snapshots, uint64_t step)
{
    const char *bodies_file = snapshots->files->options->bodies_file;
    const int digits = snprintf(NULL, 0, "%" PRIu32, context_of(snapshots)->steps);
    const Path folder = folder_name(snapshots);
    const bool ecsv = ecsv_wanted(folder.text) || (bodies_file && ecsv_wanted(bodies_file));
    return path_format("%s/" STEM "%0*" PRIu64 ".%s", folder.text, digits, step, ecsv ? "ecsv" : "txt");
}

/* Whether a name that follows the stem is one that snapshot_name could give. */
static bool step_in_name(const char *rest, uint64_t *step)
{
    const size_t digits = strspn(rest, "0123456789");
    *step = strtoull(rest, NULL, 10);
    return digits > 0 && (strcmp(rest + digits, ".txt") == 0 || strcmp(rest + digits, ".ecsv") == 0);
}

/* Which files are this run's */

static uint64_t print_of(const char *path)
{
    char start[16384];
    const char *slash = strrchr(path, '/');
    FILE *file = system_file_kind(path) == FILE_REGULAR ? fopen(path, "rb") : NULL;
    Digest digest = {0};

    digest_string(&digest, slash ? slash + 1 : path);
    if (file) {
        digest_bytes(&digest, start, fread(start, 1, sizeof start, file));
        fclose(file);
    }
    return digest.value;
}

static bool was_written(const Snapshots *snapshots, const char *path)
{
    const uint64_t print = print_of(path);
    for (size_t i = 0; i < snapshots->print_count; i++)
        if (snapshots->prints[i] == print)
            return true;
    return false;
}

static bool make_room(Snapshots *snapshots, size_t count, Status *status)
{
    uint64_t *prints = array_grow(snapshots->prints, &snapshots->print_capacity, size_max(count, 1), sizeof *prints,
                                  "snapshots", status);
    if (prints)
        snapshots->prints = prints;
    return prints != NULL;
}

bool snapshots_checkpoint(Snapshots *snapshots, Checkpoint *checkpoint, Status *status)
{
    if (!checkpoint_has(checkpoint, "snapshots", snapshots->knows_files))
        return true;
    snapshots->knows_files = true;
    checkpoint_size(checkpoint, "snapshots", &snapshots->print_count, 2 * ((size_t)context_of(snapshots)->steps + 1));
    if (!make_room(snapshots, snapshots->print_count, status))
        return false;
    checkpoint_integers(checkpoint, "snapshot_prints", snapshots->prints, snapshots->print_count);
    return true;
}

static bool refuse_foreign(const char *path, Status *status)
{
    return fail(status,
                "the snapshot %s is not the one that this run wrote, and the series would mix two runs: move the other "
                "run's away, name another folder, or start afresh with --ignore-checkpoint",
                path) ||
           fail_as_output(status);
}

/* Removes an earlier run's series, or for a resumed run checks that there is none. `next` is its first step to come. */
static bool clear_folder(const Snapshots *snapshots, bool resumed, uint64_t next, Status *status)
{
    const Path prefix = path_format("%s/" STEM, folder_name(snapshots).text);
    PathList list = system_list_files(prefix.text);
    size_t stale = 0;
    bool ok = true;

    for (size_t i = 0; ok && i < list.count; i++) {
        char *path = list.paths[i];
        uint64_t step;
        const bool is_of_series = step_in_name(path + strlen(prefix.text), &step);
        const bool comes_again = is_of_series && step >= next && step <= context_of(snapshots)->steps &&
                                 is_snapshot(snapshots, step) && strcmp(path, snapshot_name(snapshots, step).text) == 0;
        if (is_of_series && (comes_again || !resumed))
            ok = driver_check_clash(snapshots->files->driver, path, status);
        else if (is_of_series && snapshots->knows_files && !was_written(snapshots, path))
            ok = refuse_foreign(path, status);
        if (!is_of_series || resumed || system_file_kind(path) != FILE_REGULAR ||
            (comes_again && !system_can_replace(path)))
            *path = '\0';
        stale += *path && !comes_again;
    }
    for (size_t i = 0; ok && i < list.count; i++)
        ok = !*list.paths[i] || remove(list.paths[i]) == 0 ||
             fail(status, "cannot replace the snapshot %s: %s", list.paths[i], strerror(errno));
    if (ok && stale > 0)
        log_note("This run's snapshots replace an earlier run's in %s", folder_name(snapshots).text);
    path_list_free(&list);
    return ok || fail_as_output(status);
}

/* MultiOutput's files lie among any others, so none is removed. Counts those before `next` that are missing. */
static bool check_periodic(const Snapshots *snapshots, uint64_t next, size_t *missing, Status *status)
{
    const Context *context = context_of(snapshots);
    const uint64_t period = output_period(context);
    Path path;

    for (uint64_t step = period - 1; step < context->steps; step += period) {
        if (!periodic_name(snapshots, step, &path, status))
            return false;
        const bool is_there = system_file_kind(path.text) != FILE_MISSING;
        *missing += step < next && !is_there;
        if (step < next && is_there && snapshots->knows_files && !was_written(snapshots, path.text))
            return refuse_foreign(path.text, status);
        if (step >= next && (step < period || is_there) &&
            !driver_check_output(snapshots->files->driver, path.text, status))
            return false;
    }
    return true;
}

static bool hold_folder(Claim *claim, const char *folder, Status *status)
{
    return claim_take(claim, folder, CLAIM_FOLDER) || errno != EWOULDBLOCK ||
           fail(status, "another run is writing its snapshots into the folder '%s': give each run its own", folder) ||
           fail_as_output(status);
}

static bool begin_folder(Snapshots *snapshots, bool resumed, uint64_t next, Status *status)
{
    const Path folder = folder_name(snapshots);
    const bool is_held = snapshots->folders[0].path && system_same_file(folder.text, ".");
    return (system_make_folders(folder.text, status) || fail_as_output(status)) &&
           (is_held || hold_folder(&snapshots->folders[1], folder.text, status)) &&
           driver_check_output(snapshots->files->driver, snapshot_name(snapshots, context_of(snapshots)->steps).text,
                               status) &&
           clear_folder(snapshots, resumed, next, status);
}

bool snapshots_begin(Snapshots *snapshots, const SimulationProgress *resumed, Status *status)
{
    const Context *context = context_of(snapshots);
    const uint64_t next = resumed && resumed->pass + 1 == resumed->passes ? resumed->step + 1 : 0;
    size_t missing = 0;

    snapshots->knows_files |= next == 0;
    if (is_periodic(context, output_period(context) - 1) &&
        !(hold_folder(&snapshots->folders[0], ".", status) && check_periodic(snapshots, next, &missing, status)))
        return false;
    if (snapshots->files->snapshot_count > 0 && !begin_folder(snapshots, next > 0, next, status))
        return false;
    for (uint64_t step = 0; snapshots->files->snapshot_count > 0 && step < next; step++)
        missing +=
            is_snapshot(snapshots, step) && system_file_kind(snapshot_name(snapshots, step).text) == FILE_MISSING;
    if (missing > 0)
        log_warning("%zu of the snapshots up to step %" PRIu64 ", where the run resumes, are missing; "
                    "--ignore-checkpoint makes them all",
                    missing, next - 1);
    return true;
}

static bool wants_state(void *context, uint64_t step)
{
    const Snapshots *snapshots = context;
    return is_periodic(context_of(snapshots), step) || is_snapshot(snapshots, step);
}

/* One that cannot be written does not cost the run, which fails only at its end. */
static void write_snapshot(Snapshots *snapshots, const char *path, const Moment *moment)
{
    RunFiles *files = snapshots->files;
    Status status = {0};
    if (driver_check_clash(files->driver, path, &status) && make_room(snapshots, snapshots->print_count + 1, &status) &&
        files_write_bodies(files, path, moment, &status)) {
        snapshots->prints[snapshots->print_count++] = print_of(path);
    } else if (!*files->lost_snapshot.message) {
        log_warning("%s; the run goes on", status.message);
        files->lost_snapshot = status;
    }
}

static bool see_state(void *context, const Moment *moment, Status *status)
{
    Snapshots *snapshots = context;
    Path path;

    if (is_snapshot(snapshots, moment->step))
        write_snapshot(snapshots, snapshot_name(snapshots, moment->step).text, moment);
    if (!is_periodic(context_of(snapshots), moment->step))
        return true;
    if (!periodic_name(snapshots, moment->step, &path, status))
        return false;
    write_snapshot(snapshots, path.text, moment);
    return true;
}

Watcher snapshots_watcher(Snapshots *snapshots)
{
    return (Watcher){wants_state, see_state, snapshots};
}

void snapshots_free(Snapshots *snapshots)
{
    claim_release(&snapshots->folders[0]);
    claim_release(&snapshots->folders[1]);
    free(snapshots->prints);
    *snapshots = (Snapshots){.files = snapshots->files};
}
