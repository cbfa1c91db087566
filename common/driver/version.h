/* What a program says of itself. */
#ifndef COMMON_DRIVER_VERSION_H
#define COMMON_DRIVER_VERSION_H

#include "common/driver/driver.h"

typedef struct {
    char text[192];
} VersionLine;

/* Name, version, system, processor, precision and features, in the stock client's order. */
VersionLine version_line(const Program *program);

/* For --version and --copyright, on stderr. */
void version_print(const Program *program, const SharedOptions *options);

#endif
