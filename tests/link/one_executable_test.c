/* Both programs run in one process, in either order, and give their reference results. */
#define _POSIX_C_SOURCE 200809L

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/suite.h"

int nbody_main(int argc, char **argv);
int separation_main(int argc, char **argv);

/* The exit status of the example's own command, when it is checked against its reference. */
static int validate(int (*program)(int argc, char **argv), const char *folder)
{
    enum { MAX_WORDS = 100 };
    char line[1000] = "program --validate reference.json --disable-opencl --ignore-checkpoint --checkpoint-interval -1";
    const size_t used = strlen(line);
    REQUIRE(chdir(folder) == 0);
    FILE *command = fopen("command", "r");
    REQUIRE(command);
    const bool found = fscanf(command, "%*s") == 0 && fgets(line + used, (int)(sizeof line - used), command);
    fclose(command);
    REQUIRE(found);

    char *words[MAX_WORDS + 1] = {0};
    int count = 0;
    for (char *word = strtok(line, " \n"); word && count < MAX_WORDS; word = strtok(NULL, " \n"))
        words[count++] = word;
    return program(count, words);
}

static void each_program_runs_after_the_other(void)
{
    for (int round = 0; round < 2; round++) {
        CU_ASSERT_EQUAL(validate(nbody_main, SOURCE_DIR "/workunits/merger"), 0);
        CU_ASSERT_EQUAL(validate(separation_main, SOURCE_DIR "/workunits/stripe"), 0);
    }
}

SUITE(TEST(each_program_runs_after_the_other))
