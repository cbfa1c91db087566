/* Drivers, BOINC and people each have their own names for a vendor. Case never matters. */
#ifndef COMMON_CL_NAMES_H
#define COMMON_CL_NAMES_H

#include "common/cl/device.h"

bool name_starts_with(const char *text, const char *start);

/* At the start of a word, so that "Corporation" does not mention ATI. */
bool name_mentions(const char *text, const char *word);

DeviceVendor vendor_named(const char *name);

/* A maker of GPUs counts only for its GPUs. */
bool is_made_by(const DeviceInfo *info, const char *name);

#endif
