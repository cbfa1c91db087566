#include "tests/support/scripts.h"

bool script_run(const char *source, const SandboxOptions *options, Status *status)
{
    Text text = text_of_string(source);
    Sandbox *sandbox = sandbox_open(options, status);
    const bool ok = sandbox && sandbox_run(sandbox, &text, NULL, 0, status);
    sandbox_close(sandbox);
    text_free(&text);
    return ok;
}
