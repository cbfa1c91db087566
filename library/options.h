/* A caller's options, which are read as the programs' command lines are. Flags that print or write are refused. */
#ifndef LIBRARY_OPTIONS_H
#define LIBRARY_OPTIONS_H

#include "common/cli/shared.h"

/* Copies of the words, after one for the program's name. Start with zeros. */
typedef struct {
    char **items;
    size_t count, capacity;
} Words;

/* Lists of names with a blank before and after each. */
#define MODEL_FLAGS                                                                                                    \
    " set lua-budget backend nthreads isa device platform platform-vendor gpu-target-frequency gpu-duty gpu-timeout "  \
    "non-responsive cl-cache columns "
#define SEARCH_FLAGS " fit vary fit-evaluations scan ensemble jobs "

/* `options` is NULL, or ends with NULL. Their flags must be among `allowed`, unless that is NULL. */
bool words_add(Words *words, const char *const *options, const char *allowed, Status *status);
void words_free(Words *words);

/* What it sets points into the words. */
bool words_parse(const Words *words, const Syntax *syntax, void *own, SharedOptions *shared, Status *status);

#endif
