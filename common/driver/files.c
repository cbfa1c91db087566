/* The names of a run's files: what lies behind BOINC's logical ones, and that no output lands on another file. */
#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/base/output.h"
#include "common/base/system.h"
#include "common/checkpoint/slots.h"
#include "common/driver/state.h"
#include "common/grid/grid.h"

/* A new entry in the driver's list. NULL on failure. */
static NamedFile *add_file(Driver *driver, const char *path, Status *status)
{
    NamedFile *files =
        array_grow(driver->files, &driver->file_capacity, driver->file_count + 1, sizeof *files, "file names", status);
    if (!files)
        return NULL;
    driver->files = files;
    files[driver->file_count] = (NamedFile){.path = path_with_suffix(path, "", status)};
    return files[driver->file_count].path ? &files[driver->file_count++] : NULL;
}

static Path real_name(const Driver *driver, const char *name)
{
    Path path = path_format("%s", name);
    if (driver->client)
        driver->client->resolve(name, path.text, sizeof path.text);
    return path;
}

static const char *add_flag(void *context, const char *name, Status *status)
{
    const NamedFile *file = add_file(context, real_name(context, name).text, status);
    return file ? file->path : NULL;
}

const char *driver_resolve(Driver *driver, const char *name, Status *status)
{
    if (!driver->client)
        return name;
    const Path path = real_name(driver, name);
    if (!grid_may_open(driver->client, name, path.text, status))
        return NULL;
    /* A fit asks again at every evaluation. */
    for (const NamedFile *known = driver->files; known < driver->files + driver->file_count; known++)
        if (known->is_logical && strcmp(known->path, path.text) == 0)
            return known->path;
    NamedFile *file = add_file(driver, path.text, status);
    if (file)
        file->is_logical = true;
    return file ? file->path : NULL;
}

static bool clashes(const char *path, const NamedFile *other)
{
    return !other->is_logical && other->path != path && system_same_file(path, other->path) &&
           !output_is_stream(other->is_output ? other->path : path);
}

/* `twin` is NULL, or the path of an entry that may be the same file. */
static bool check_clash(const Driver *driver, const char *path, const char *twin, Status *status)
{
    if (!output_is_stream(path) && system_same_file(path, "/dev/fd/2"))
        return fail(status, "writing %s would replace the file that stderr goes to, and so lose the score", path) ||
               fail_as(status, ERROR_INPUT, ABOUT_OUTPUT);
    for (const NamedFile *file = driver->files; file < driver->files + driver->file_count; file++)
        if (file->path != twin && clashes(path, file))
            return fail(status, "writing %s would overwrite an input or another output of this run", path) ||
                   fail_as(status, ERROR_INPUT, ABOUT_OUTPUT);
    return true;
}

bool driver_check_clash(const Driver *driver, const char *path, Status *status)
{
    return check_clash(driver, path, NULL, status);
}

static bool claim_output(Driver *driver, const char *path, const char *twin, Status *status)
{
    for (NamedFile *file = driver->files; file < driver->files + driver->file_count; file++)
        file->is_output |= file->path == path;
    return check_clash(driver, path, twin, status);
}

bool driver_check_output(Driver *driver, const char *path, Status *status)
{
    return !path || !*path || (claim_output(driver, path, NULL, status) && output_check(path, status));
}

bool driver_add_input(Driver *driver, const char *path, Status *status)
{
    for (const NamedFile *file = driver->files; file < driver->files + driver->file_count; file++)
        if (file->is_output && clashes(path, file))
            return fail_with(status, ERROR_HOST, "writing %s would overwrite an input", file->path);
    return add_file(driver, path, status) != NULL;
}

/* While a new checkpoint takes the name, the old one has both names, and a kill can leave it so. */
static bool claim_checkpoint(Driver *driver, Status *status)
{
    const char *name = driver->options.checkpoint;
    const NamedFile *previous = add_file(driver, path_format("%s" PREVIOUS, name).text, status);
    return previous && claim_output(driver, previous->path, name, status) &&
           claim_output(driver, name, previous->path, status);
}

bool driver_take_files(Driver *driver, void *own, Status *status)
{
    SharedOptions *options = &driver->options;

    /* A checkpoint that cannot be written costs only a warning. */
    return flags_change_files(&driver->program->syntax, own, options, add_flag, driver, status) &&
           driver_check_output(driver, options->result, status) &&
           driver_check_output(driver, options->report, status) && claim_checkpoint(driver, status);
}

void driver_free_files(Driver *driver)
{
    for (size_t i = 0; i < driver->file_count; i++)
        free(driver->files[i].path);
    free(driver->files);
}
