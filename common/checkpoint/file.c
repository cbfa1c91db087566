#include "common/checkpoint/file.h"

#include <stdlib.h>

#include "common/base/input.h"
#include "common/base/system.h"

static bool read_start(CheckpointFile *file, const char *path, size_t most, Status *status)
{
    Contents contents;
    const bool ok = input_read(path, most, &contents, status);
    *file = (CheckpointFile){.bytes = contents.bytes, .size = contents.size};
    if (ok)
        file->condition = checkpoint_read_header(file->bytes, file->size, &file->label);
    return ok;
}

bool checkpoint_file_label(const char *path, CheckpointLabel *label)
{
    Status ignored = {0};
    CheckpointFile file = {0};
    const bool read =
        system_file_kind(path) == FILE_REGULAR && read_start(&file, path, CHECKPOINT_HEADER_SIZE, &ignored);
    free(file.bytes);
    *label = file.label;
    return read && file.condition == CHECKPOINT_SOUND;
}

bool checkpoint_file_read(CheckpointFile *file, const char *path, Status *status)
{
    if (!read_start(file, path, CHECKPOINT_HEADER_SIZE, status))
        return false;
    if (file->condition != CHECKPOINT_SOUND)
        return true;
    free(file->bytes);
    if (!read_start(file, path, SIZE_MAX, status))
        return false;
    file->condition = checkpoint_examine(file->bytes, file->size, &file->label);
    return true;
}

const char *checkpoint_file_fault(const CheckpointFile *file)
{
    static const char *const phrases[] = {
        [CHECKPOINT_DAMAGED] = "is damaged",
        [CHECKPOINT_NEWER] = "has a newer format than this release reads",
        [CHECKPOINT_UNKNOWN] = "is damaged, or is not a Halostream checkpoint",
    };
    return phrases[file->condition];
}

bool checkpoint_file_describe(const char *path, FILE *listing, Status *status)
{
    CheckpointFile file;
    bool ok = checkpoint_file_read(&file, path, status) &&
              (file.condition == CHECKPOINT_SOUND || fail(status, "%s %s", path, checkpoint_file_fault(&file)));
    if (ok) {
        fprintf(listing, "%s, format %d, physics revision %u, identity %s\n", file.label.program, CHECKPOINT_VERSION,
                (unsigned)file.label.physics_revision, digest_format(file.label.identity).text);
        Checkpoint *reader = checkpoint_reader(file.bytes, file.size, status);
        ok = reader && (checkpoint_list(reader, listing, status) || fail_within(status, "%s", path));
        checkpoint_free(reader);
    }
    free(file.bytes);
    return ok;
}
