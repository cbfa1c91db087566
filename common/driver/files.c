/* The names of a run's files: what lies behind BOINC's logical ones, and that no output lands on another file. */
#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/base/output.h"
#include "common/base/system.h"
#include "common/driver/state.h"
#include "common/grid/grid.h"

enum { LONGEST_PATH = 4096 };

/* A new entry in the driver's list, with the name's path. NULL on failure. */
static NamedFile *add_file(Driver *driver, const char *name, Status *status)
{
    char real[LONGEST_PATH];
    if (driver->client) {
        driver->client->resolve(name, real, sizeof real);
        name = real;
    }
    NamedFile *files =
        array_grow(driver->files, &driver->file_capacity, driver->file_count + 1, sizeof *files, "file names", status);
    if (!files)
        return NULL;
    driver->files = files;
    files[driver->file_count] = (NamedFile){.path = path_with_suffix(name, "", status)};
    return files[driver->file_count].path ? &files[driver->file_count++] : NULL;
}

static const char *add_flag(void *context, const char *name, Status *status)
{
    Driver *driver = context;
    const NamedFile *file = add_file(driver, name, status);
    driver->flag_file_count = driver->file_count;
    return file ? file->path : NULL;
}

const char *driver_resolve(Driver *driver, const char *name, Status *status)
{
    if (!driver->client)
        return name;
    const NamedFile *file = add_file(driver, name, status);
    if (!file || !grid_may_open(driver->client, name, file->path, status))
        return NULL;
    /* A fit asks again at every evaluation. */
    for (const NamedFile *known = driver->files + driver->flag_file_count; known < file; known++)
        if (strcmp(known->path, file->path) == 0) {
            free(driver->files[--driver->file_count].path);
            return known->path;
        }
    return file->path;
}

/* A pipe or a device can serve several purposes. */
static bool clashes(const char *path, const NamedFile *other)
{
    return other->path != path && system_same_file(path, other->path) && system_file_kind(path) != FILE_OTHER;
}

static bool claim_output(Driver *driver, const char *path, Status *status)
{
    for (NamedFile *file = driver->files; file < driver->files + driver->flag_file_count; file++) {
        if (clashes(path, file))
            return fail(status, "writing %s would overwrite an input or another output of this run", path) ||
                   fail_as(status, ERROR_INPUT, ABOUT_OUTPUT);
        file->is_output |= file->path == path;
    }
    return true;
}

bool driver_check_output(Driver *driver, const char *path, Status *status)
{
    return !path || !*path || (claim_output(driver, path, status) && system_can_write(path, status)) ||
           fail_as_output(status);
}

bool driver_check_input(const Driver *driver, const char *path, Status *status)
{
    for (const NamedFile *file = driver->files; file < driver->files + driver->flag_file_count; file++)
        if (file->is_output && clashes(path, file))
            return fail(status, "writing %s would overwrite an input", file->path);
    return true;
}

bool driver_take_files(Driver *driver, void *own, Status *status)
{
    SharedOptions *options = &driver->options;

    /* A checkpoint that cannot be written costs only a warning. */
    return flags_change_files(&driver->program->syntax, own, options, add_flag, driver, status) &&
           driver_check_output(driver, options->result, status) &&
           driver_check_output(driver, options->report, status) && claim_output(driver, options->checkpoint, status);
}

void driver_free_files(Driver *driver)
{
    for (size_t i = 0; i < driver->file_count; i++)
        free(driver->files[i].path);
    free(driver->files);
}
