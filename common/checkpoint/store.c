/* Writing, moving and removing a run's checkpoints. find.c looks for one to resume. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/log.h"
#include "common/base/output.h"
#include "common/base/system.h"
#include "common/checkpoint/file.h"
#include "common/checkpoint/slots.h"

enum { MOST_SLOTS = 1000000 };

bool store_open(Store *store, const char *name, const CheckpointLabel *label, Status *status)
{
    /* Named after the run, so that a killed run's is found again. */
    char suffix[32];
    snprintf(suffix, sizeof suffix, "_tmp_%s", digest_format(label->identity).text);
    *store = (Store){.name = name, .label = *label, .temporary = path_with_suffix(name, suffix, status)};
    return store->temporary != NULL;
}

void store_close(Store *store)
{
    claim_release(&store->latest);
    free(store->temporary);
    *store = (Store){0};
}

bool slot_file_is(const char *path, const CheckpointLabel *label)
{
    CheckpointLabel found;
    return checkpoint_file_label(path, &found) && strcmp(found.program, label->program) == 0 &&
           found.identity.value == label->identity.value;
}

static bool is_ours(const Store *store, const char *path)
{
    CheckpointLabel resumed = store->label;
    resumed.identity = store->resumed;
    return slot_file_is(path, &store->label) || slot_file_is(path, &resumed);
}

static bool move_to_slot(Claim *claim, const char *name, unsigned number)
{
    const Path slot = number > 0 ? path_format("%s" ASIDE "%u", name, number) : path_format("%s", name);
    const Path previous = path_format("%s" PREVIOUS, slot.text), earlier = path_format("%s" PREVIOUS, claim->path);
    CheckpointLabel label;
    Claim companion;

    errno = EEXIST;
    if (system_file_kind(previous.text) != FILE_MISSING && strcmp(previous.text, claim->path) != 0)
        return false;
    const bool has_earlier = checkpoint_file_label(claim->path, &label) && slot_file_is(earlier.text, &label);
    if (!claim_move(claim, slot.text, false))
        return false;
    /* A kill can leave one file under both names, and a claim on the second would wait for the first. */
    if (has_earlier && system_same_file(earlier.text, slot.text)) {
        remove(earlier.text);
    } else if (has_earlier && claim_take(&companion, earlier.text, CLAIM_BRIEFLY)) {
        claim_move(&companion, previous.text, false);
        claim_release(&companion);
    }
    return true;
}

bool slot_move(const Store *store, Claim *claim, unsigned first)
{
    for (unsigned number = first; number < MOST_SLOTS; number++) {
        if (move_to_slot(claim, store->name, number))
            return true;
        if (errno != EEXIST)
            return false;
    }
    return false;
}

static void set_aside(const Store *store, const char *path, const char *why)
{
    Claim claim;
    if (system_file_kind(path) != FILE_REGULAR || !claim_take(&claim, path, CLAIM_BRIEFLY))
        return;
    if (slot_move(store, &claim, 1))
        log_warning("the checkpoint %s %s; it is set aside as %s", path, why, claim.path);
    else
        log_warning("the checkpoint %s %s, and is ignored (%s)", path, why, strerror(errno));
    claim_release(&claim);
}

static bool is_in_slot(const Store *store)
{
    return !strstr(store->latest.path + strlen(store->name), PREVIOUS);
}

void store_settle(Store *store)
{
    const Path previous = path_format("%s" PREVIOUS, store->name);

    /* A run that has a slot leaves NAME alone: its owner may be starting too. */
    if (*store->objection.message && !(store->latest.path && is_in_slot(store)))
        set_aside(store, store->name, store->objection.message);
    const bool name_is_free = system_file_kind(store->name) == FILE_MISSING;
    const bool has_name = store->latest.path && strcmp(store->latest.path, store->name) == 0;
    if (has_name ? !is_ours(store, previous.text) : name_is_free && !store->latest.path)
        set_aside(store, previous.text, "is not this run's");
    if (store->latest.path && !is_in_slot(store))
        slot_move(store, &store->latest, 0);
    else if (store->latest.path && name_is_free)
        move_to_slot(&store->latest, store->name, 0);
}

/* The slot is never empty, so no other run can take it meanwhile. Without hard links there is no earlier file. */
static bool publish(Store *store, Claim *written)
{
    if (!store->latest.path || !claim_is_in_place(&store->latest))
        return slot_move(store, written, 0);
    const Path previous = path_format("%s" PREVIOUS, store->latest.path);
    if (is_ours(store, previous.text))
        remove(previous.text);
    claim_link(&store->latest, previous.text);
    return claim_move(written, store->latest.path, true);
}

/* `*trouble` is for what went wrong with the file, and `status` for a failure of `save`. */
static bool write_into(const Claim *claim, const CheckpointLabel *label, CheckpointUser *save, void *context,
                       Status *trouble, Status *status)
{
    FILE *file = claim_stream(claim);
    if (!file)
        return fail(trouble, "%s", strerror(errno));

    Checkpoint *writer = checkpoint_writer(file, label, trouble);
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
    const FileKind kind = system_file_kind(store->name);
    Status trouble = {0};
    Claim claim = {0};

    *written = (kind == FILE_MISSING || kind == FILE_REGULAR || fail(&trouble, "something else has that name")) &&
               (claim_temporary(&claim, store->temporary) || fail(&trouble, "%s", strerror(errno))) &&
               write_into(&claim, &store->label, save, context, &trouble, status) &&
               (publish(store, &claim) || fail(&trouble, "%s", strerror(errno)));
    if (*written) {
        claim_release(&store->latest);
        store->latest = claim;
        store->complained = false;
        return true;
    }
    claim_release(&claim);
    if (!trouble.message[0])
        return false;
    if (!store->complained)
        log_warning("cannot write the checkpoint %s: %s", store->name, trouble.message);
    store->complained = true;
    *status = (Status){0};
    return true;
}

/* Of the files whose names start so, those that no run holds: all of them, or only this run's checkpoints. */
static void remove_unheld(const Store *store, const char *prefix, bool only_ours)
{
    PathList list = system_list_files(prefix);
    Claim claim;
    for (size_t i = 0; i < list.count; i++)
        if ((!only_ours || is_ours(store, list.paths[i])) && claim_take(&claim, list.paths[i], CLAIM_BRIEFLY))
            claim_remove(&claim);
    path_list_free(&list);
}

void store_clean(Store *store, bool keep_latest)
{
    if (!store->name)
        return;
    remove_unheld(store, store->temporary, false);
    if (!store->latest.path)
        return;
    /* Release 0.1.0 set earlier files aside under names of their own. */
    remove_unheld(store, path_format("%s" PREVIOUS ASIDE, store->name).text, true);
    const Path previous = path_format("%s" PREVIOUS, store->latest.path);
    if (claim_is_in_place(&store->latest) && is_ours(store, previous.text))
        remove(previous.text);
    if (!keep_latest)
        claim_remove(&store->latest);
}
