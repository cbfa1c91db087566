#include "common/base/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/base/system.h"

char *path_with_suffix(const char *path, const char *suffix, Status *status)
{
    const size_t size = strlen(path) + strlen(suffix) + 1;
    char *joined = array_new(size, 1, "bytes of a file name", status);
    if (joined)
        snprintf(joined, size, "%s%s", path, suffix);
    return joined;
}

bool output_open(Output *output, const char *path, Status *status)
{
    const bool replace = system_can_replace(path);
    char suffix[32];

    /* Processes that share a cache may write the same file at once. */
    snprintf(suffix, sizeof suffix, ".%lu.tmp", system_process_id());
    *output = (Output){.path = path_with_suffix(path, "", status),
                       .temporary = replace ? path_with_suffix(path, suffix, status) : NULL};
    if (!output->path || (replace && !output->temporary)) {
        output_discard(output);
        return false;
    }
    if (replace)
        output->file = fopen(output->temporary, "wb");
    /* A file can be writable in a folder that is not. But on a full disk the old one would be lost for nothing. */
    if (!output->file && !(replace && errno == ENOSPC)) {
        free(output->temporary);
        output->temporary = NULL;
        output->file = fopen(path, "wb");
    }
    if (output->file)
        return true;
    status_set(status, ERROR_INPUT, "cannot write %s: %s", path, strerror(errno));
    output_discard(output);
    return false;
}

bool output_close(Output *output, Status *status)
{
    bool ok = system_sync_file(output->file) && !ferror(output->file);
    const int error = errno;

    ok = fclose(output->file) == 0 && ok;
    output->file = NULL;
    if (!ok)
        status_set(status, ERROR_INPUT, "cannot write %s: %s", output->path, strerror(error ? error : EIO));
    else if (output->temporary)
        ok = system_rename(output->temporary, output->path, status);
    output_discard(output);
    return ok;
}

void output_discard(Output *output)
{
    if (output->file)
        fclose(output->file);
    if (output->temporary)
        remove(output->temporary);
    free(output->temporary);
    free(output->path);
    *output = (Output){0};
}
