#include "common/checkpoint/store.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/input.h"
#include "common/base/log.h"
#include "common/base/output.h"
#include "common/base/system.h"

static const char *const condition_phrases[] = {
    [CHECKPOINT_DAMAGED] = "is damaged",
    [CHECKPOINT_NEWER] = "has a newer format than this release reads",
    [CHECKPOINT_UNKNOWN] = "is damaged, or is not a Halostream checkpoint",
};

bool store_open(Store *store, const char *path, const CheckpointLabel *label, Status *status)
{
    /* Named after the run, so that it neither clashes with another's nor piles up when this one is killed. */
    char temporary[32];
    snprintf(temporary, sizeof temporary, "_tmp_%s", digest_format(label->identity).text);

    *store = (Store){.label = *label,
                     .paths = {path_with_suffix(path, "", status), path_with_suffix(path, ".previous", status)},
                     .temporary = path_with_suffix(path, temporary, status)};
    if (store->paths[STORE_LATEST] && store->paths[STORE_PREVIOUS] && store->temporary)
        return true;
    store_close(store);
    return false;
}

void store_close(Store *store)
{
    free(store->paths[STORE_LATEST]);
    free(store->paths[STORE_PREVIOUS]);
    free(store->temporary);
    *store = (Store){0};
}

/* Reads the whole file only if it starts like a checkpoint. */
static bool examine_file(const char *path, Contents *contents, CheckpointLabel *label, CheckpointCondition *condition,
                         Status *status)
{
    if (!input_read(path, CHECKPOINT_HEADER_SIZE, contents, status))
        return false;
    *condition = checkpoint_read_header(contents->bytes, contents->size, label);
    if (*condition != CHECKPOINT_SOUND)
        return true;
    free(contents->bytes);
    if (!input_read(path, SIZE_MAX, contents, status))
        return false;
    *condition = checkpoint_examine(contents->bytes, contents->size, label);
    return true;
}

/* NULL if the label is this run's. */
static const char *why_foreign(const Store *store, const CheckpointLabel *label)
{
    if (strcmp(label->program, store->label.program) != 0)
        return "belongs to another program";
    if (label->physics_revision > store->label.physics_revision)
        return "comes from another physics revision, which only a later release has";
    if (label->identity.value != store->label.identity.value)
        return "comes from other inputs, parameters or seed";
    return NULL;
}

static bool is_ours(const Store *store, const char *path)
{
    Status ignored = {0};
    Contents header;
    CheckpointLabel label;
    if (system_file_kind(path) != FILE_REGULAR || !input_read(path, CHECKPOINT_HEADER_SIZE, &header, &ignored))
        return false;
    const bool sound = checkpoint_read_header(header.bytes, header.size, &label) == CHECKPOINT_SOUND;
    free(header.bytes);
    return sound && !why_foreign(store, &label);
}

static char *aside_name(const char *path, unsigned number, Status *status)
{
    char suffix[32];
    snprintf(suffix, sizeof suffix, ".aside-%u", number);
    return path_with_suffix(path, suffix, status);
}

/* The highest number in use, or 0. Files that were taken back leave gaps. */
static unsigned last_aside(const char *path)
{
    enum { WIDEST_GAP = 32 };
    Status ignored = {0};
    unsigned last = 0;

    for (unsigned number = 1; number <= last + WIDEST_GAP; number++) {
        char *aside = aside_name(path, number, &ignored);
        if (aside && system_file_kind(aside) != FILE_MISSING)
            last = number;
        free(aside);
    }
    return last;
}

static void set_aside(const char *path, const char *why)
{
    Status status = {0};
    char *aside = aside_name(path, last_aside(path) + 1, &status);

    if (aside && system_rename(path, aside, &status))
        log_warning("the checkpoint %s %s; it is set aside as %s", path, why, aside);
    else
        log_warning("the checkpoint %s %s, and is ignored (%s)", path, why, status.message);
    free(aside);
}

/* The file's contents if it is a sound checkpoint of this run. Anything else is cleared out of the way. */
static bool take_if_ours(const Store *store, const char *path, Contents *contents)
{
    Status status = {0};
    CheckpointLabel label;
    CheckpointCondition condition;

    if (system_file_kind(path) != FILE_REGULAR)
        return false;
    if (!examine_file(path, contents, &label, &condition, &status)) {
        log_warning("%s; the checkpoint is ignored", status.message);
        return false;
    }
    const char *why = condition == CHECKPOINT_SOUND ? why_foreign(store, &label) : condition_phrases[condition];
    if (!why)
        return true;
    free(contents->bytes);
    if (condition == CHECKPOINT_DAMAGED) {
        log_warning("the checkpoint %s %s, and is discarded", path, why);
        remove(path);
    } else {
        set_aside(path, why);
    }
    return false;
}

/* `*rejection` gets a message if the checkpoint is to blame for a failure. */
static bool offer(Contents contents, CheckpointUser *restore, void *context, Status *rejection, Status *status)
{
    Checkpoint *reader = checkpoint_reader(contents.bytes, contents.size, status);
    const bool taken = reader && restore(context, reader, status);
    if (reader && !taken && !checkpoint_ok(reader, rejection))
        *status = (Status){0};
    checkpoint_free(reader);
    free(contents.bytes);
    return taken;
}

/* Offers this run's checkpoints that other runs have set aside, the latest first. One that fits gets its name back. */
static bool take_back(Store *store, unsigned last, CheckpointUser *restore, void *context, const char **restored,
                      Status *status)
{
    const char *latest = store->paths[STORE_LATEST];
    bool ok = true;

    for (unsigned number = last; number > 0 && ok && !*restored; number--) {
        char *aside = aside_name(latest, number, status);
        Status trouble = {0};
        Contents contents;

        ok = aside != NULL;
        if (ok && is_ours(store, aside) && take_if_ours(store, aside, &contents)) {
            *restored = offer(contents, restore, context, &trouble, status) ? latest : NULL;
            ok = *restored || trouble.message[0];
        }
        if (*restored && system_file_kind(latest) == FILE_MISSING && !system_rename(aside, latest, &trouble))
            log_warning("%s", trouble.message);
        free(aside);
    }
    return ok;
}

bool store_load(Store *store, CheckpointUser *restore, void *context, const char **restored, Status *status)
{
    const unsigned asides = last_aside(store->paths[STORE_LATEST]);

    *restored = NULL;
    for (size_t i = 0; i < STORE_FILES; i++) {
        Contents contents;
        Status rejection = {0};

        if (!take_if_ours(store, store->paths[i], &contents))
            continue;
        if (offer(contents, restore, context, &rejection, status)) {
            *restored = store->paths[i];
            return true;
        }
        if (!rejection.message[0])
            return false;
        status_prefix(&rejection, "does not fit this run");
        set_aside(store->paths[i], rejection.message);
    }
    return take_back(store, asides, restore, context, restored, status);
}

/* Leaves `path` free, or holding a file of this run. */
static bool claim(const Store *store, const char *path, Status *status)
{
    Contents contents;
    if (is_ours(store, path))
        return true;
    if (take_if_ours(store, path, &contents))
        free(contents.bytes);
    return system_file_kind(path) == FILE_MISSING || fail(status, "something else has the name %s", path);
}

static bool rotate(const Store *store, Status *status)
{
    const char *latest = store->paths[STORE_LATEST], *previous = store->paths[STORE_PREVIOUS];
    if (system_file_kind(latest) != FILE_MISSING &&
        !(claim(store, previous, status) && system_rename(latest, previous, status)))
        return false;
    return system_rename(store->temporary, latest, status);
}

/* `*trouble` is for what went wrong with the file, and `status` for a failure of `save`. */
static bool write_temporary(const Store *store, CheckpointUser *save, void *context, Status *trouble, Status *status)
{
    FILE *file = fopen(store->temporary, "wb");
    if (!file)
        return fail(trouble, "%s", strerror(errno));

    Checkpoint *writer = checkpoint_writer(file, &store->label, trouble);
    bool ok = writer != NULL;
    if (ok && !save(context, writer, status)) {
        ok = false;
        /* It may only have passed the writer's own failure on. */
        if (!checkpoint_ok(writer, trouble) && strcmp(trouble->message, status->message) != 0)
            *trouble = (Status){0};
    }
    ok = ok && checkpoint_end_writing(writer, trouble) &&
         (system_sync_file(file) || fail(trouble, "%s", strerror(errno)));
    checkpoint_free(writer);
    if (fclose(file) != 0 && ok)
        return fail(trouble, "%s", strerror(errno));
    return ok;
}

bool store_save(Store *store, CheckpointUser *save, void *context, bool *written, Status *status)
{
    Status trouble = {0};
    *written = claim(store, store->paths[STORE_LATEST], &trouble) &&
               write_temporary(store, save, context, &trouble, status) && rotate(store, &trouble);
    if (*written) {
        store->complained = false;
        return true;
    }
    remove(store->temporary);
    if (!trouble.message[0])
        return false;
    if (!store->complained)
        log_warning("cannot write the checkpoint %s: %s", store->paths[STORE_LATEST], trouble.message);
    store->complained = true;
    *status = (Status){0};
    return true;
}

void store_clean(Store *store, bool keep_latest)
{
    if (!store->temporary)
        return;
    remove(store->temporary);
    const bool has_latest = is_ours(store, store->paths[STORE_LATEST]);
    if ((has_latest || !keep_latest) && is_ours(store, store->paths[STORE_PREVIOUS]))
        remove(store->paths[STORE_PREVIOUS]);
    if (has_latest && !keep_latest)
        remove(store->paths[STORE_LATEST]);
}

bool store_describe(const char *path, FILE *listing, Status *status)
{
    Contents contents;
    CheckpointLabel label;
    CheckpointCondition condition;

    if (system_file_kind(path) == FILE_OTHER) /* a pipe cannot be read twice */
        return fail(status, "%s is not an ordinary file", path);
    if (!examine_file(path, &contents, &label, &condition, status))
        return false;
    bool ok = condition == CHECKPOINT_SOUND || fail(status, "%s %s", path, condition_phrases[condition]);
    if (ok) {
        fprintf(listing, "%s, format %d, physics revision %u, identity %s\n", label.program, CHECKPOINT_VERSION,
                (unsigned)label.physics_revision, digest_format(label.identity).text);
        Checkpoint *reader = checkpoint_reader(contents.bytes, contents.size, status);
        ok = reader && (checkpoint_list(reader, listing, status) || fail_within(status, "%s", path));
        checkpoint_free(reader);
    }
    free(contents.bytes);
    return ok;
}
