#include "common/driver/version.h"

#include "common/base/system.h"

extern const char halostream_commit[]; /* from cmake/Commit.cmake */

#ifdef HALOSTREAM_BOINC
#define GRID_FEATURE ", BOINC"
#else
#define GRID_FEATURE ""
#endif

VersionLine version_line(const Program *program)
{
    VersionLine line;
    snprintf(line.text, sizeof line.text, "%s %s %s double Halostream, physics revision %u, OpenCL" GRID_FEATURE "%s",
             program->syntax.program, HALOSTREAM_VERSION, system_platform(), program->newest_revision,
             program->dialect ? program->dialect : "");
    return line;
}

void version_print(const Program *program, const SharedOptions *options)
{
    fprintf(stderr, "%s\n", version_line(program).text);
    if (options->verbose)
        fprintf(stderr, "commit %s\n", halostream_commit);
    if (options->copyright)
        fputs("Copyright the Halostream contributors. It is under the MIT licence, and has no warranty.\n"
              "Halostream runs the workunits of MilkyWay@home, and shares no code with that project's client.\n"
              "It uses BOINC, dSFMT, Jansson, libyaml, Lua, NLopt, popt, SLEEF and zlib, each under its own licence.\n",
              stderr);
}
