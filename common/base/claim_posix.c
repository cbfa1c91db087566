#define _GNU_SOURCE
#include "common/base/claim.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Two bytes of a file are locked. Its holder has the second. The first is a gate, held while a claim is being made;
 * a brief claim is the gate alone. Locks of this kind also work between the hosts of a network file system. */
enum { GATE_BYTE, HOLDER_BYTE };

enum { MOST_TEMPORARIES = 16, MOST_NUMBERS = 10000 };
enum { ENTRY_FREE, ENTRY_FILLING, ENTRY_READY };

/* A signal handler can reach nothing but globals. */
static struct {
    atomic_int state;
    char path[PATH_MAX];
} temporaries[MOST_TEMPORARIES];

static bool lock(int descriptor, int command, short type, off_t byte)
{
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    int outcome;
    while ((outcome = fcntl(descriptor, command, &range)) != 0 && errno == EINTR)
        continue;
    return outcome == 0 || (errno != EAGAIN && errno != EACCES);
}

static bool has_holder(int descriptor)
{
    struct flock range = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = HOLDER_BYTE, .l_len = 1};
    return fcntl(descriptor, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

static bool hold(int descriptor, ClaimKind kind)
{
    if (kind == CLAIM_FOLDER)
        return flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
    lock(descriptor, F_OFD_SETLKW, F_WRLCK, GATE_BYTE);
    if (kind == CLAIM_BRIEFLY)
        return !has_holder(descriptor);
    const bool held = lock(descriptor, F_OFD_SETLK, F_WRLCK, HOLDER_BYTE);
    lock(descriptor, F_OFD_SETLK, F_UNLCK, GATE_BYTE);
    return held;
}

static bool is_named(int descriptor, const char *path)
{
    struct stat held, named;
    return fstat(descriptor, &held) == 0 && stat(path, &named) == 0 && held.st_dev == named.st_dev &&
           held.st_ino == named.st_ino;
}

static bool take(Claim *claim, const char *path, ClaimKind kind, int flags)
{
    *claim = (Claim){0};
    int descriptor = open(path, flags | O_CLOEXEC, 0666);
    if (descriptor < 0 && !(flags & O_CREAT))
        descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    /* A file that was moved while we waited for it is somebody else's business. */
    const bool held = hold(descriptor, kind) && is_named(descriptor, path);
    if (held && (claim->path = strdup(path)) != NULL) {
        claim->descriptor = descriptor;
        return true;
    }
    close(descriptor);
    errno = held ? ENOMEM : EWOULDBLOCK;
    return false;
}

bool claim_take(Claim *claim, const char *path, ClaimKind kind)
{
    return take(claim, path, kind,
                kind == CLAIM_FOLDER   ? O_RDONLY
                : kind == CLAIM_CREATE ? O_WRONLY | O_CREAT
                                       : O_RDWR);
}

bool claim_is_held(const char *path)
{
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    const bool held = descriptor >= 0 && has_holder(descriptor);
    if (descriptor >= 0)
        close(descriptor);
    return held;
}

bool claim_is_in_place(const Claim *claim)
{
    return is_named(claim->descriptor, claim->path);
}

static void list_temporary(Claim *claim)
{
    for (int i = 0; i < MOST_TEMPORARIES && !claim->temporary; i++)
        if (atomic_compare_exchange_strong(&temporaries[i].state, &(int){ENTRY_FREE}, ENTRY_FILLING)) {
            snprintf(temporaries[i].path, PATH_MAX, "%s", claim->path);
            temporaries[i].state = ENTRY_READY;
            claim->temporary = i + 1;
        }
    assert(claim->temporary);
}

static void unlist_temporary(Claim *claim)
{
    if (claim->temporary)
        temporaries[claim->temporary - 1].state = ENTRY_FREE;
    claim->temporary = 0;
}

bool claim_temporary(Claim *claim, const char *stem)
{
    for (int number = 1; number <= MOST_NUMBERS; number++) {
        char path[PATH_MAX + 16];
        struct stat about;
        snprintf(path, sizeof path, number > 1 ? "%s-%d" : "%s", stem, number);
        if (take(claim, path, CLAIM_CREATE, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK)) {
            list_temporary(claim);
            return true;
        }
        const int error = errno;
        if (error != EWOULDBLOCK && lstat(path, &about) != 0) {
            errno = error;
            return false;
        }
    }
    return false;
}

void claim_remove_temporaries(void)
{
    for (int i = 0; i < MOST_TEMPORARIES; i++)
        if (temporaries[i].state == ENTRY_READY)
            unlink(temporaries[i].path);
}

static void sync_folder_of(const char *path)
{
    char *copy = strdup(path);
    const int folder = copy ? open(dirname(copy), O_RDONLY) : -1;
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    free(copy);
}

/* Network file systems cannot rename in this way, but have hard links. */
static bool rename_if_free(const char *from, const char *to)
{
    return renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0 ||
           (errno != EEXIST && link(from, to) == 0 && unlink(from) == 0);
}

bool claim_move(Claim *claim, const char *to, bool replace)
{
    struct stat old;
    char *path = strdup(to);
    if (replace && stat(to, &old) == 0 && S_ISREG(old.st_mode))
        fchmod(claim->descriptor, old.st_mode & 0777);
    if (!path || !(replace ? rename(claim->path, to) == 0 : rename_if_free(claim->path, to))) {
        free(path);
        return false;
    }
    unlist_temporary(claim);
    free(claim->path);
    claim->path = path;
    sync_folder_of(path);
    return true;
}

FILE *claim_stream(const Claim *claim)
{
    const bool is_empty = ftruncate(claim->descriptor, 0) == 0 && lseek(claim->descriptor, 0, SEEK_SET) == 0;
    const int copy = is_empty ? fcntl(claim->descriptor, F_DUPFD_CLOEXEC, 0) : -1;
    FILE *file = copy >= 0 ? fdopen(copy, "wb") : NULL;
    if (copy >= 0 && !file)
        close(copy);
    return file;
}

bool claim_link(const Claim *claim, const char *to)
{
    return link(claim->path, to) == 0;
}

static void end_claim(Claim *claim, bool removes)
{
    if (!claim->path)
        return;
    unlist_temporary(claim);
    if (removes && claim_is_in_place(claim))
        unlink(claim->path);
    close(claim->descriptor);
    free(claim->path);
    *claim = (Claim){0};
}

void claim_release(Claim *claim)
{
    end_claim(claim, claim->temporary);
}

void claim_remove(Claim *claim)
{
    end_claim(claim, true);
}
