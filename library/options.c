#include "library/options.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/base/output.h"
#include "common/text/number.h"

/* The list stays ended by NULL. */
static bool add_word(Words *words, const char *word, Status *status)
{
    char **items =
        array_grow((void *)words->items, &words->capacity, words->count + 2, sizeof *items, "options", status);
    if (!items)
        return false;
    words->items = items;
    items[words->count] = path_with_suffix(word, "", status);
    items[words->count + 1] = NULL;
    return items[words->count++] != NULL;
}

static bool check_flag(const char *word, const char *allowed, Status *status)
{
    char name[64];
    if (word[0] != '-' || number_parse(span_of(word), &(double){0}))
        return true;
    snprintf(name, sizeof name, " %.*s ", (int)strcspn(word + 1, "=") - (word[1] == '-'), word + 1 + (word[1] == '-'));
    return (word[1] == '-' && strstr(allowed, name)) ||
           fail(status, "found the option %s, expected two dashes and one of:%.*s", span_show(span_of(word)).text,
                (int)strlen(allowed) - 1, allowed);
}

bool words_add(Words *words, const char *const *options, const char *allowed, Status *status)
{
    bool ok = words->count > 0 || add_word(words, "halostream", status);
    for (; ok && options && *options; options++)
        ok = (!allowed || check_flag(*options, allowed, status)) && add_word(words, *options, status);
    return ok;
}

void words_free(Words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free((void *)words->items);
    *words = (Words){0};
}

bool words_parse(const Words *words, const Syntax *syntax, void *own, SharedOptions *shared, Status *status)
{
    if (!flags_parse(syntax, (int)words->count, (const char *const *)words->items, own, shared, status))
        return false;
    if (!shared->backend.device.cache_folder)
        shared->backend.device.cache_folder = ""; /* no file is written unasked */
    return true;
}
