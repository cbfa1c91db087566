#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/cli/shared.h"
#include "common/cli/table.h"
#include "tests/support/suite.h"

typedef struct {
    const char *file;
    bool timing;
    int method;
    WordPair pair;
    WordList list;
} Own;

static const Flag own_flags[] = {
    {"file", 'f', FLAG_FILE, offsetof(Own, file), "FILE", "a file", 0, 0},
    {"timing", 't', FLAG_SWITCH, offsetof(Own, timing), NULL, "a switch", 0, 0},
    {"method", 0, FLAG_CHOICE, offsetof(Own, method), "slow|fast", "a choice", 0, 0},
    {"pair", 0, FLAG_PAIR, offsetof(Own, pair), "N DIR", "two words", 0, 0},
    {"list", 0, FLAG_LIST, offsetof(Own, list), "WORD", "many words", 0, 0},
    {0},
};
static const FlagTopic topics[] = {{"Own", own_flags}, {0}};
static const FlagLetter letters[] = {
    {'e', "seed"}, {'n', "nthreads"}, {'i', "ignore-checkpoint"}, {'w', "checkpoint-interval"}, {0}};
static const Syntax syntax = {"program", "Summary.", "", topics, letters, {0}, false};

typedef struct {
    char line[256];
    const char *words[32];
    Own own;
    SharedOptions shared;
    Status status;
} Parsed;

static bool parse_with(const Syntax *rules, Parsed *parsed, const char *line)
{
    int count = 0;
    *parsed = (Parsed){0};
    snprintf(parsed->line, sizeof parsed->line, "program %s", line);
    for (char *word = strtok(parsed->line, " "); word; word = strtok(NULL, " "))
        parsed->words[count++] = strcmp(word, "''") == 0 ? "" : word;
    return flags_parse(rules, count, parsed->words, &parsed->own, &parsed->shared, &parsed->status);
}

static bool parse(Parsed *parsed, const char *line)
{
    return parse_with(&syntax, parsed, line);
}

static void arguments_come_in_every_form(void)
{
    static const char *const lines[] = {"--seed 16", "--seed=16", "-e 16",     "-e16",       "-e 0x10",
                                        "-e 020",    "-tie16",    "-ti -e 16", "-e 3 -e 16", "-e 4294967312"};
    Parsed parsed;
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        REQUIRE_OK(parse(&parsed, lines[i]), &parsed.status);
        CU_ASSERT(parsed.shared.seed.given && parsed.shared.seed.value == 16);
        CU_ASSERT_EQUAL(parsed.shared.parameters.count, 0);
    }
    REQUIRE_OK(parse(&parsed, "-e -1 -w -1 -tin1 --method fast --pair 3 -d --list a --list=b"), &parsed.status);
    CU_ASSERT_EQUAL(parsed.shared.seed.value, 4294967295);
    CU_ASSERT_EQUAL(parsed.shared.checkpoint_interval, -1);
    CU_ASSERT(parsed.own.timing && parsed.shared.ignore_checkpoint && parsed.shared.backend.threads == 1);
    CU_ASSERT_EQUAL(parsed.own.method, 1);
    CU_ASSERT_STRING_EQUAL(parsed.own.pair.second, "-d");
    REQUIRE(parsed.own.list.count == 2);
    CU_ASSERT_STRING_EQUAL(parsed.own.list.items[1], "b");
}

static void an_argument_is_taken_as_it_stands(void)
{
    static const char *const cases[][2] = {{"-f -np", "-np"},   {"-f --", "--"}, {"-f ''", ""},        {"--file=", ""},
                                           {"-f !#:+", "!#:+"}, {"-ftf", "tf"},  {"--file=a=b", "a=b"}};
    Parsed parsed;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        REQUIRE_OK(parse(&parsed, cases[i][0]), &parsed.status);
        CU_ASSERT_STRING_EQUAL(parsed.own.file, cases[i][1]);
    }
}

static void parameters_end_where_the_stock_client_ends_them(void)
{
    static const struct {
        const char *line, *parameters;
        unsigned threads;
    } cases[] = {
        {"-i 4.0 1.0 0.2", "4.0 1.0 0.2 ", 0},
        {"1 -2 -n 3", "1 -2 -n 3 ", 0},
        {"-n 2 -- -n 3", "-n 3 ", 2},
        {"-p -2 -.5", "-2 -.5 ", 0},
        {"-np 2 -p -1e3 -n --nthreads 4", "-1e3 -n ", 4},
        {"--np=1 --p x -n5", "x ", 5},
        {"-n 2 -np 1 -p 7 --nthreads 4", "7 ", 2},
        {"-np 0 -p -n 3", "", 3},
        {"-np 3 -p 1 2", "1 2 ", 0},
        {"-np 2 1 2", "1 2 ", 0},
    };
    Parsed parsed;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char joined[64] = "";
        REQUIRE_OK(parse(&parsed, cases[i].line), &parsed.status);
        for (size_t k = 0; k < parsed.shared.parameters.count; k++)
            sprintf(joined + strlen(joined), "%s ", parsed.shared.parameters.items[k]);
        CU_ASSERT_STRING_EQUAL(joined, cases[i].parameters);
        CU_ASSERT_EQUAL(parsed.shared.backend.threads, cases[i].threads);
    }
}

static void mistakes_are_named(void)
{
    static const char *const cases[][2] = {
        {"-x", "-x: unknown option"},
        {"--see 1", "--see: unknown option"},
        {"-e 1.5", "whole number, not '1.5'"},
        {"-n 100000", "from 0 to 1024"},
        {"-f", "followed by FILE"},
        {"--pair 1", "followed by N DIR"},
        {"--timing=1", "--timing=1"},
        {"--method fas", "slow|fast"},
        {"--backend gpu", "no back end 'gpu'"},
        {"--gpu-duty nan", "from 1 to 100"},
        {"--tolerance 1", "needs --validate"},
        {"-np 1 -p 1 2", "'2' follows them"},
        {"-np 1 1 2", "but 2 follow"},
        {"-np -1 -p", "from 0"},
    };
    Parsed parsed;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CU_ASSERT_FALSE(parse(&parsed, cases[i][0]));
        REQUIRE_OK(strstr(parsed.status.message, cases[i][1]), &parsed.status);
    }
    Syntax exact = syntax;
    exact.exact_count = true;
    CU_ASSERT_FALSE(parse_with(&exact, &parsed, "-np 3 -p 1 2"));
}

static void no_flag_is_hidden_by_another(void)
{
    FlagTable table;
    flag_table_fill(&table, &syntax);
    CU_ASSERT(table.count + 40 < FLAG_TABLE_MAX);
    for (size_t i = 0; i < table.count; i++)
        for (size_t k = 0; k < i; k++)
            CU_ASSERT_STRING_NOT_EQUAL(table.rows[i].flag->name, table.rows[k].flag->name);
}

SUITE(TEST(arguments_come_in_every_form), TEST(an_argument_is_taken_as_it_stands),
      TEST(parameters_end_where_the_stock_client_ends_them), TEST(mistakes_are_named),
      TEST(no_flag_is_hidden_by_another))
