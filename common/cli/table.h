/* A program's flags and the shared ones as one list, for the parser and for --help. */
#ifndef COMMON_CLI_TABLE_H
#define COMMON_CLI_TABLE_H

#include "common/cli/flags.h"

enum { FLAG_TABLE_MAX = 160 };

typedef struct {
    const Flag *flag;
    const char *topic;
    char letter; /* its own, or the one that the program lends it */
    bool shared;
} FlagRow;

typedef struct {
    FlagRow rows[FLAG_TABLE_MAX];
    size_t count;
} FlagTable;

void flag_table_fill(FlagTable *table, const Syntax *syntax);

#endif
