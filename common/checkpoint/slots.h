/* The names of a store's slots, for the files of this folder alone. */
#ifndef COMMON_CHECKPOINT_SLOTS_H
#define COMMON_CHECKPOINT_SLOTS_H

#include "common/checkpoint/store.h"

#define PREVIOUS ".previous"
#define ASIDE ".aside-"

/* Whether a file of that name is a checkpoint of the same program and identity as `label`. */
bool slot_file_is(const char *path, const CheckpointLabel *label);

/* Moves a claimed file, and any earlier one beside it, to the first free slot from that number on; NAME is 0. */
bool slot_move(const Store *store, Claim *claim, unsigned first);

#endif
