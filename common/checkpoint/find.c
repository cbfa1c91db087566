/* The search for a checkpoint to resume, which other runs may be making at the same time. */
#include <stdlib.h>
#include <string.h>

#include "common/base/log.h"
#include "common/base/system.h"
#include "common/checkpoint/file.h"
#include "common/checkpoint/slots.h"

/* NULL if the label may be this run's. */
static const char *why_foreign(const Store *store, StoreSearch search, const CheckpointLabel *label)
{
    const uint64_t difference = label->identity.value ^ store->label.identity.value;
    if (strcmp(label->program, store->label.program) != 0)
        return "belongs to another program";
    if (label->physics_revision > store->label.physics_revision)
        return "comes from another physics revision, which only a later release has";
    if ((search.recognise ? difference >> 32 : difference) != 0)
        return "comes from other inputs, parameters or seed";
    return NULL;
}

/* Fails with a message in `*objection` if the checkpoint is to blame, and otherwise with one in `status`. */
static bool offer(const CheckpointFile *file, CheckpointUser *user, void *context, Status *objection, Status *status)
{
    if (!user)
        return true;
    Checkpoint *reader = checkpoint_reader(file->bytes, file->size, status);
    const bool taken = reader && user(context, reader, status);
    if (reader && !taken && !checkpoint_ok(reader, objection)) {
        status_prefix(objection, "does not fit this run");
        *status = (Status){0};
    }
    checkpoint_free(reader);
    return taken;
}

/* It is judged again under a claim, in case another run has put a sound one there since. */
static void discard_if_damaged(const char *path)
{
    Status ignored = {0};
    CheckpointFile file = {0};
    Claim claim;
    if (!claim_take(&claim, path, CLAIM_BRIEFLY))
        return;
    if (checkpoint_file_read(&file, path, &ignored) && file.condition == CHECKPOINT_DAMAGED) {
        log_warning("the checkpoint %s is damaged, and is discarded", path);
        claim_remove(&claim);
    }
    claim_release(&claim);
    free(file.bytes);
}

static bool read_candidate(const Store *store, StoreSearch search, const char *path, CheckpointFile *file,
                           Status *objection)
{
    Status trouble = {0};
    if (!checkpoint_file_read(file, path, &trouble)) {
        if (system_file_kind(path) != FILE_MISSING)
            log_warning("%s; the checkpoint is ignored", trouble.message);
        return false;
    }
    if (file->condition == CHECKPOINT_DAMAGED) {
        discard_if_damaged(path);
        return false;
    }
    const char *why =
        file->condition == CHECKPOINT_SOUND ? why_foreign(store, search, &file->label) : checkpoint_file_fault(file);
    return !why || fail(objection, "%s", why);
}

/* Whether the claimed file is still the one that was read: its owner may have written another, and then stopped. */
static bool is_unchanged(const CheckpointFile *file, const char *path)
{
    Status ignored = {0};
    CheckpointFile now;
    const bool same = checkpoint_file_read(&now, path, &ignored) && now.size == file->size &&
                      memcmp(now.bytes, file->bytes, file->size) == 0;
    free(now.bytes);
    return same;
}

/* Takes the file as `store->latest` if it is this run's and nobody holds it. Failure is a callback's own. */
static bool try_file(Store *store, StoreSearch search, const char *path, Status *objection, Status *status)
{
    CheckpointFile file = {0};
    if (store->latest.path || system_file_kind(path) != FILE_REGULAR || claim_is_held(path))
        return true;
    const bool taken = read_candidate(store, search, path, &file, objection) &&
                       offer(&file, search.recognise, search.context, objection, status) &&
                       claim_take(&store->latest, path, CLAIM_FILE) && is_unchanged(&file, path) &&
                       offer(&file, search.restore, search.context, objection, status);
    if (taken)
        store->resumed = file.label.identity;
    else
        claim_release(&store->latest);
    free(file.bytes);
    return !*status->message;
}

/* A run's earlier file goes with its latest, so it is not to be had while that one is held. */
static bool goes_with_a_held_file(const char *path, const CheckpointLabel *label)
{
    const size_t length = strlen(path), suffix = strlen(PREVIOUS);
    if (length < suffix || strcmp(path + length - suffix, PREVIOUS) != 0)
        return false;
    const Path latest = path_format("%.*s", (int)(length - suffix), path);
    return slot_file_is(latest.text, label) && claim_is_held(latest.text);
}

/* Tries the other slots' latest files, or every earlier file. Only headers are read until one looks like this run's. */
static bool try_others(Store *store, StoreSearch search, bool earlier, Status *status)
{
    PathList list = system_list_files(path_format("%s.", store->name).text);
    bool ok = true;
    for (size_t i = list.count; ok && !store->latest.path && i-- > 0;) {
        const char *path = list.paths[i], *suffix = path + strlen(store->name);
        const bool is_slot = strncmp(suffix, ASIDE, strlen(ASIDE)) == 0 || strcmp(suffix, PREVIOUS) == 0 ||
                             strncmp(suffix, PREVIOUS ASIDE, strlen(PREVIOUS ASIDE)) == 0;
        Status objection = {0};
        CheckpointLabel label;
        if (is_slot && earlier == (strstr(suffix, PREVIOUS) != NULL) && checkpoint_file_label(path, &label) &&
            !why_foreign(store, search, &label) && !goes_with_a_held_file(path, &label))
            ok = try_file(store, search, path, &objection, status);
    }
    path_list_free(&list);
    return ok;
}

/* Others move a file only from NAME to another slot, so one that is missed at NAME is in the list that is made after.
 */
bool store_find(Store *store, StoreSearch search, Status *status)
{
    *status = (Status){0};
    return try_file(store, search, store->name, &store->objection, status) &&
           try_others(store, search, false, status) && try_others(store, search, true, status);
}
