/* What a program allows the Lua scripts that it runs. A zeroed SandboxOptions gives the defaults. */
#ifndef COMMON_LUA_OPTIONS_H
#define COMMON_LUA_OPTIONS_H

#include <stdio.h>

#include "common/status.h"

typedef struct {
    bool debug_libraries; /* --lua-debug-libraries: trust the script with files, processes and byte code */
    double budget_scale;  /* --lua-budget: multiplies the budgets for work, memory and output; 0 stands for 1 */
    bool quiet;           /* drop what the script prints, and write none of its files */
    FILE *output;         /* where `print` writes; NULL stands for stdout */

    /* Optional. Called about ten times a second on the thread that runs the script, and may block for as long as
     * it likes. To stop the script it returns false with a status, which the caller gets back unchanged. */
    bool (*poll)(void *context, Status *status);
    void *poll_context;
} SandboxOptions;

#endif
