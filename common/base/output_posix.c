#define _GNU_SOURCE
#include "common/base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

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

static bool ends_with(const char *path, size_t length, const char *end)
{
    return length >= strlen(end) && strncasecmp(path + length - strlen(end), end, strlen(end)) == 0;
}

static bool is_compressed(const char *path)
{
    return ends_with(path, strlen(path), ".gz");
}

bool path_has_extension(const char *path, const char *extension)
{
    return ends_with(path, strlen(path) - (is_compressed(path) ? strlen(".gz") : 0), extension);
}

/* The descriptor that the name stands for, or -1. Opening such a name would empty the file behind it. */
static int descriptor_named(const char *path)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *digits = strncmp(path, folders[i], strlen(folders[i])) == 0 ? path + strlen(folders[i]) : "";
        if (*digits && strspn(digits, "0123456789") == strlen(digits))
            return (int)size_min(strtoul(digits, NULL, 10), INT_MAX);
    }
    return strcmp(path, "/dev/stdout") == 0 ? STDOUT_FILENO : strcmp(path, "/dev/stderr") == 0 ? STDERR_FILENO : -1;
}

bool output_is_stream(const char *path)
{
    return descriptor_named(path) >= 0 || system_file_kind(path) == FILE_OTHER;
}

static bool cannot_write(const char *path, int error, Status *status)
{
    return fail(status, "cannot write %s: %s", path, strerror(error ? error : EIO)) || fail_as_output(status);
}

static bool claim_beside(Claim *claim, const char *path)
{
    char stem[PATH_MAX];
    errno = ENAMETOOLONG;
    return snprintf(stem, sizeof stem, "%s.halostream.tmp", path) < PATH_MAX && claim_temporary(claim, stem);
}

bool output_check(const char *path, Status *status)
{
    const int descriptor = descriptor_named(path), mode = descriptor >= 0 ? fcntl(descriptor, F_GETFL) : -1;
    const FileKind kind = system_file_kind(path);
    Claim probe;

    if (descriptor >= 0)
        return (mode >= 0 && (mode & O_ACCMODE) != O_RDONLY) || cannot_write(path, EBADF, status);
    if (kind == FILE_FOLDER)
        return fail(status, "cannot write %s: it is a folder", path) || fail_as_output(status);
    /* Opening a pipe would wait for its reader, and closing it would send that reader an end of file. */
    if (kind != FILE_MISSING)
        return access(path, W_OK) == 0 || cannot_write(path, errno, status);
    if (claim_beside(&probe, path))
        claim_release(&probe);
    else if (errno != ENAMETOOLONG || (access(path, F_OK) != 0 && errno != ENOENT))
        return cannot_write(path, errno, status);
    return true;
}

static ssize_t write_compressed(void *cookie, const char *bytes, size_t size)
{
    return (ssize_t)gzfwrite(bytes, 1, size, cookie);
}

static ssize_t write_compressed_log(void *cookie, const char *bytes, size_t size)
{
    const ssize_t written = write_compressed(cookie, bytes, size);
    return gzflush(cookie, Z_SYNC_FLUSH) == Z_OK ? written : 0;
}

static int close_compressed(void *cookie)
{
    return gzclose(cookie) == Z_OK ? 0 : EOF;
}

static FILE *compress_into(FILE *raw, bool is_log)
{
    const cookie_io_functions_t functions = {.write = is_log ? write_compressed_log : write_compressed,
                                             .close = close_compressed};
    gzFile compressor = gzdopen(fcntl(fileno(raw), F_DUPFD_CLOEXEC, 0), "wb");
    FILE *file = compressor ? fopencookie(compressor, "w", functions) : NULL;
    if (compressor && !file)
        gzclose(compressor);
    return file;
}

static FILE *open_directly(const char *path)
{
    const int descriptor = descriptor_named(path);
    if (descriptor < 0)
        return fopen(path, "wb");
    fflush(stdout); /* what it holds comes first */
    const int copy = dup(descriptor);
    FILE *file = copy >= 0 ? fdopen(copy, "wb") : NULL;
    if (copy >= 0 && !file)
        close(copy);
    return file;
}

/* `raw` is NULL after a failure that errno tells of. */
static bool start_writing(Output *output, const char *path, FILE *raw, bool is_log, Status *status)
{
    output->raw = raw;
    output->file = raw && is_compressed(path) ? compress_into(raw, is_log) : raw;
    if (output->file ? (output->path = path_with_suffix(path, "", status)) != NULL : cannot_write(path, errno, status))
        return true;
    output_discard(output);
    return fail_as_output(status);
}

bool output_open(Output *output, const char *path, Status *status)
{
    const bool replace = descriptor_named(path) < 0 && system_can_replace(path);
    *output = (Output){0};
    if (replace && claim_beside(&output->claim, path))
        return start_writing(output, path, claim_stream(&output->claim), false, status);
    /* A file can be writable in a folder that is not. But on a full disk the old one would be lost for nothing. */
    return start_writing(output, path, replace && errno == ENOSPC ? NULL : open_directly(path), false, status);
}

bool output_open_log(Output *output, const char *path, bool *is_held, Status *status)
{
    *output = (Output){0};
    *is_held = false;
    if (output_is_stream(path))
        return start_writing(output, path, open_directly(path), true, status);
    if (claim_take(&output->claim, path, CLAIM_CREATE))
        return start_writing(output, path, claim_stream(&output->claim), true, status);
    *is_held = errno == EWOULDBLOCK;
    if (!*is_held)
        return cannot_write(path, errno, status);
    return fail(status, "cannot write %s: another run is writing it", path) || fail_as_output(status);
}

bool output_close(Output *output, Status *status)
{
    bool ok = !ferror(output->file);
    if (output->file != output->raw)
        ok = fclose(output->file) == 0 && ok;
    ok = system_sync_file(output->raw) && ok;
    ok = fclose(output->raw) == 0 && ok;
    output->file = output->raw = NULL;
    ok = (ok && (!output->claim.temporary || claim_move(&output->claim, output->path, true))) ||
         cannot_write(output->path, errno, status);
    output_discard(output);
    return ok;
}

void output_discard(Output *output)
{
    if (output->file && output->file != output->raw)
        fclose(output->file);
    if (output->raw)
        fclose(output->raw);
    claim_release(&output->claim);
    free(output->path);
    *output = (Output){0};
}
