/* Files that a process holds as its own, so that runs can share a folder. A claim is an advisory lock: it follows its
 * file through a rename, and ends with the process however that ends. Where locks are not to be had, all claims
 * succeed. */
#ifndef COMMON_BASE_CLAIM_H
#define COMMON_BASE_CLAIM_H

#include <stdio.h>

#include "common/base/status.h"

/* A zeroed one holds nothing. */
typedef struct {
    char *path;
    int descriptor;
    int temporary; /* its place in the list of temporary files, from 1; or 0 */
} Claim;

typedef enum {
    CLAIM_FILE,
    CLAIM_BRIEFLY, /* to move or remove it. Others wait for the end of this claim, rather than find the file held */
    CLAIM_CREATE,  /* made if it is missing */
    CLAIM_FOLDER,
} ClaimKind;

/* On failure errno says why; it is EWOULDBLOCK if another process holds the file. */
bool claim_take(Claim *claim, const char *path, ClaimKind kind);

/* Whether another claim holds the file now. */
bool claim_is_held(const char *path);

/* Whether the claimed file still has its name. A user may have moved or removed it. */
bool claim_is_in_place(const Claim *claim);

/* A file named `stem`, or `stem-2` and so on if that is held. One that a killed process left is used again.
 * Until it is moved, releasing it removes it, and so does claim_remove_temporaries. On failure errno says why. */
bool claim_temporary(Claim *claim, const char *stem);

/* For a process that is about to die. A signal handler may call it. */
void claim_remove_temporaries(void);

/* Renames in one step that outlasts a power cut. Unless `replace`, it fails with EEXIST if there is a file named `to`;
 * otherwise that file hands on its permissions. On failure errno says why. */
bool claim_move(Claim *claim, const char *to, bool replace);

/* A stream that writes the file anew. Closing it keeps the claim. NULL on failure, with errno set. */
FILE *claim_stream(const Claim *claim);

/* Gives the file a second name, which must be free. */
bool claim_link(const Claim *claim, const char *to);

void claim_release(Claim *claim);
void claim_remove(Claim *claim);

#endif
