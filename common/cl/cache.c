/* Built programs on disk. A file is named after the device, the program and its flags, so that a new driver or new
 * source replaces the old entry and the folder does not grow. It is used only if all that went into it is the same. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/input.h"
#include "common/base/log.h"
#include "common/base/system.h"
#include "common/cl/archive.h"
#include "common/cl/internal.h"
#include "common/maths/digest.h"

static const char kind[] = "Halostream built program 1\n";

enum { KEY_PARTS = 7 };

typedef struct {
    const char *parts[KEY_PARTS];
} CacheKey;

static CacheKey key_of(const DeviceProgram *program, const char *flags)
{
    const Device *device = program->device;
    const DeviceInfo *info = &device->info;
    return (CacheKey){{info->name, info->vendor_name, info->version, info->driver, device->platform_version, flags,
                       program->recipe.source}};
}

/* Released with free. NULL if there is no cache. PoCL, the usual driver for CPUs, keeps a cache of its own, and
 * compiles every kernel once more to export it, so such a device is cached only on request. */
static char *entry_path(const DeviceProgram *program, const char *flags)
{
    const Device *device = program->device;
    const char *folder = device->options.cache_folder;
    char *own_folder = folder || !device->info.is_gpu ? NULL : system_cache_folder();
    if (!folder)
        folder = own_folder;

    Digest digest = {0};
    digest_string(&digest, device->info.name);
    digest_string(&digest, program->recipe.name);
    digest_string(&digest, flags);
    char name[48];
    snprintf(name, sizeof name, "/halostream-%s.program", digest_format(digest).text);
    Status ignored = {0};
    char *path =
        folder && *folder && system_make_folders(folder, &ignored) ? path_with_suffix(folder, name, &ignored) : NULL;
    free(own_folder);
    return path;
}

static cl_program program_from_entry(const Device *device, const CacheKey *key, const void *bytes, size_t size)
{
    ArchiveReader reader;
    Status ignored = {0};
    if (!archive_open(&reader, bytes, size, kind, &ignored))
        return NULL;
    for (int i = 0; i < KEY_PARTS; i++)
        if (strcmp(archive_get_text(&reader), key->parts[i]) != 0)
            return NULL;
    const unsigned char *binary = archive_get_bytes(&reader, &size);
    return size ? device->cl.CreateProgramWithBinary(device->context, 1, &device->id, &size, &binary, NULL, NULL)
                : NULL;
}

cl_program cache_load(const DeviceProgram *program, const char *flags)
{
    const CacheKey key = key_of(program, flags);
    Status ignored = {0};
    Contents entry = {0};
    char *path = entry_path(program, flags);
    const bool found = path && system_file_kind(path) == FILE_REGULAR && input_read(path, SIZE_MAX, &entry, &ignored);
    cl_program handle = found ? program_from_entry(program->device, &key, entry.bytes, entry.size) : NULL;
    free(entry.bytes);
    free(path);
    return handle;
}

static bool write_entry(const DeviceProgram *program, const CacheKey *key, const char *path, Status *status)
{
    const OpenCl *cl = &program->device->cl;
    const char *name = program->recipe.name;
    size_t size = 0;
    if (!OPENCL_CALL(cl, GetProgramInfo, name, status, program->handle, CL_PROGRAM_BINARY_SIZES, sizeof size, &size,
                     NULL))
        return false;
    unsigned char *binary = size ? malloc(size) : NULL;
    if (!binary)
        return fail(status, "the driver gives no binary");

    ArchiveWriter writer;
    const bool ok = OPENCL_CALL(cl, GetProgramInfo, name, status, program->handle, CL_PROGRAM_BINARIES, sizeof binary,
                                (void *)&binary, NULL) &&
                    archive_create(&writer, path, kind, status);
    for (int i = 0; ok && i < KEY_PARTS; i++)
        archive_put_text(&writer, key->parts[i]);
    if (ok)
        archive_put_bytes(&writer, binary, size);
    free(binary);
    return ok && archive_close(&writer, status);
}

void cache_store(const DeviceProgram *program, const char *flags)
{
    const CacheKey key = key_of(program, flags);
    Status status = {0};
    char *path = entry_path(program, flags);
    if (path && !write_entry(program, &key, path, &status) && program->device->options.verbose)
        log_note("%s is not cached: %s", program->recipe.name, status.message);
    free(path);
}
