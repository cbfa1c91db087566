/* Finds the valid name that a misspelt one was meant to be. */
#ifndef COMMON_LUA_SPELLING_H
#define COMMON_LUA_SPELLING_H

#include <stddef.h>

/* Start one as `Spelling spelling = {.word = word}`. */
typedef struct {
    const char *word;
    const char *nearest; /* of the names so far, the first on a tie; NULL before any */
    size_t distance;     /* 0 if they differ in letter case alone */
} Spelling;

void spelling_consider(Spelling *spelling, const char *name);

/* What weighing one name costs, in units of a sandbox's work. */
enum { SPELLING_WORK = 300 };

#endif
