/* What a program allows the Lua scripts that it runs. A zeroed SandboxOptions gives the defaults. */
#ifndef COMMON_LUA_OPTIONS_H
#define COMMON_LUA_OPTIONS_H

#include <stdio.h>

#include "common/base/pulse.h"

typedef struct {
    bool debug_libraries; /* --lua-debug-libraries: trust the script with files, processes and byte code */
    double budget_scale;  /* --lua-budget: multiplies the budgets for work, memory and output; 0 stands for 1 */
    bool quiet;           /* drop what the script prints, and write none of its files */
    FILE *output;         /* where `print` writes; NULL stands for stdout */
    Pulse pulse;          /* beats on the thread that runs the script; its failure comes back unchanged */
} SandboxOptions;

#endif
