#include "common/cli/table.h"

#include <assert.h>
#include <string.h>

#include "common/cli/shared.h"

static char letter_of(const Flag *flag, const FlagLetter *lent)
{
    for (; lent && lent->name; lent++)
        if (strcmp(lent->name, flag->name) == 0)
            return lent->letter;
    return flag->letter;
}

static void add_topics(FlagTable *table, const FlagTopic *topics, const FlagLetter *lent, bool shared)
{
    for (const FlagTopic *topic = topics; topic->title; topic++)
        for (const Flag *flag = topic->flags; flag->name; flag++) {
            assert(table->count < FLAG_TABLE_MAX);
            table->rows[table->count++] = (FlagRow){flag, topic->title, letter_of(flag, lent), shared};
        }
}

void flag_table_fill(FlagTable *table, const Syntax *syntax)
{
    table->count = 0;
    add_topics(table, syntax->topics, NULL, false);
    add_topics(table, shared_topics, syntax->letters, true);
}
