/* popt takes each option word apart. Where the options end is decided here, since popt cannot be told that the N
 * words after `-np N -p` are not options while those after them are. */
#include "common/cli/flags.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <popt.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/cli/shared.h"
#include "common/cli/table.h"
#include "common/text/number.h"

/* One flag as it was given. */
typedef struct {
    const FlagRow *row;
    const char *words[2];
    bool appended; /* it stands after the parameters */
} Use;

typedef struct {
    FlagTable table;
    struct poptOption popt[FLAG_TABLE_MAX + 1];
    const char *const *next, *const *end;
    Use *uses;
    size_t use_count, use_capacity;
    int64_t announced; /* by -np, or -1 */
    bool marked;       /* the last word held -p */
    bool appending;    /* the counted parameters are behind us */
    Parameters parameters;
} Parser;

bool flags_integer(const char *flag, const char *word, int64_t least, int64_t most, int64_t *value, Status *status)
{
    char *end;
    errno = 0;
    const long long number = strtoll(word, &end, 0);
    if (end == word || *end != '\0')
        return fail(status, "--%s takes a whole number, not '%s'", flag, word);
    if (errno == ERANGE || number < least || number > most)
        return fail(status, "--%s takes a number from %" PRId64 " to %" PRId64 ", not %s", flag, least, most, word);
    *value = number;
    return true;
}

static bool set_integer(const Flag *flag, const char *word, int *member, Status *status)
{
    int64_t value;
    if (!flags_integer(flag->name, word, (int64_t)flag->least, (int64_t)flag->most, &value, status))
        return false;
    *member = (int)value;
    return true;
}

static bool set_real(const Flag *flag, const char *word, double *member, Status *status)
{
    if (!number_parse(span_of(word), member))
        return fail(status, "--%s takes a number, not '%s'", flag->name, word);
    return (*member >= flag->least && *member <= flag->most) ||
           fail(status, "--%s takes a number from %g to %g, not %s", flag->name, flag->least, flag->most, word);
}

static bool set_choice(const Flag *flag, const char *word, int *member, Status *status)
{
    const char *choice = flag->argument;
    for (int place = 0; *choice; place++) {
        const size_t length = strcspn(choice, "|");
        if (strlen(word) == length && memcmp(word, choice, length) == 0) {
            *member = place;
            return true;
        }
        choice += length + (choice[length] == '|');
    }
    return fail(status, "--%s takes one of %s, not '%s'", flag->name, flag->argument, word);
}

static bool set_seed(const Flag *flag, const char *word, Seed *member, Status *status)
{
    int64_t value;
    if (!flags_integer(flag->name, word, INT64_MIN, INT64_MAX, &value, status))
        return false;
    *member = (Seed){.given = true, .value = (uint32_t)value};
    return true;
}

static bool add_word(const Flag *flag, const char *word, WordList *member, Status *status)
{
    if (member->count == WORD_LIST_MAX)
        return fail(status, "--%s may be given at most %d times", flag->name, WORD_LIST_MAX);
    member->items[member->count++] = word;
    return true;
}

static void *member_of(const FlagRow *row, void *own, SharedOptions *shared)
{
    return (char *)(row->shared ? (void *)shared : own) + row->flag->offset;
}

static bool apply(const Use *use, void *member, Status *status)
{
    const Flag *flag = use->row->flag;
    switch (flag->kind) {
    case FLAG_SWITCH:
        *(bool *)member = true;
        break;
    case FLAG_WORD:
    case FLAG_FILE:
        *(const char **)member = use->words[0];
        break;
    case FLAG_PAIR:
        *(WordPair *)member = (WordPair){use->words[0], use->words[1]};
        break;
    case FLAG_INTEGER:
        return set_integer(flag, use->words[0], member, status);
    case FLAG_REAL:
        return set_real(flag, use->words[0], member, status);
    case FLAG_CHOICE:
        return set_choice(flag, use->words[0], member, status);
    case FLAG_SEED:
        return set_seed(flag, use->words[0], member, status);
    case FLAG_LIST:
        return add_word(flag, use->words[0], member, status);
    case FLAG_IGNORED:
        break;
    }
    return true;
}

/* What popt is shown as the next word. It copies and expands arguments, and we want argv's own. */
static const char stand_in[] = "\1";

/* Finds in argv the argument that popt has just read: the end of `word`, or else the word after it. */
static const char *take_argument(Parser *parser, poptContext popt, const char *word)
{
    char *copy = poptGetOptArg(popt);
    const size_t length = copy ? strlen(copy) : 0, word_length = strlen(word);
    const char *argument = NULL;

    if (copy && length < word_length && strcmp(word + word_length - length, copy) == 0)
        argument = word + word_length - length;
    else if (copy && strcmp(copy, stand_in) == 0 && parser->next < parser->end)
        argument = *parser->next++;
    free(copy);
    return argument;
}

static bool note_use(Parser *parser, const FlagRow *row, poptContext popt, const char *word, Status *status)
{
    const Flag *flag = row->flag;
    Use use = {.row = row, .words = {"", ""}, .appended = parser->appending};

    if (flag->argument)
        use.words[0] = take_argument(parser, popt, word);
    if (flag->kind == FLAG_PAIR)
        use.words[1] = parser->next < parser->end ? *parser->next++ : NULL;
    if (!use.words[0] || !use.words[1])
        return fail(status, "%s must be followed by %s", word, flag->argument);

    if (strcmp(flag->name, "p") == 0)
        parser->marked = true;
    if (strcmp(flag->name, "np") == 0 && parser->appending)
        return fail(status, "-np is given twice");
    if (strcmp(flag->name, "np") == 0)
        return flags_integer("np", use.words[0], 0, INT32_MAX, &parser->announced, status);

    Use *uses = array_grow(parser->uses, &parser->use_capacity, parser->use_count + 1, sizeof *uses, "flags", status);
    if (!uses)
        return false;
    parser->uses = uses;
    uses[parser->use_count++] = use;
    return true;
}

static bool read_option_word(Parser *parser, Status *status)
{
    const char *word = *parser->next++;
    const char *words[] = {word, stand_in, NULL};
    poptContext popt = poptGetContext(NULL, 2, words, parser->popt, POPT_CONTEXT_KEEP_FIRST | POPT_CONTEXT_NO_EXEC);
    if (!popt)
        return fail_with(status, ERROR_HOST, "no memory for the command line");

    bool ok = true;
    int found = -1;
    parser->marked = false;
    while (ok && (found = poptGetNextOpt(popt)) > 0)
        ok = note_use(parser, &parser->table.rows[found - 1], popt, word, status);
    if (ok && found < -1)
        ok = fail(status, "%s: %s; --help lists the options", word, poptStrerror(found));
    poptFreeContext(popt);
    return ok;
}

static bool is_option(const char *word)
{
    if (word[0] != '-' || word[1] == '\0' || strcmp(word, "--") == 0)
        return false;
    return !isdigit((unsigned char)word[word[1] == '.' ? 2 : 1]); /* no flag looks like a negative number */
}

static bool take_remaining_parameters(Parser *parser, const Syntax *syntax, Status *status)
{
    if (parser->next < parser->end && strcmp(*parser->next, "--") == 0)
        parser->next++;
    const int64_t left = parser->end - parser->next, announced = parser->announced;

    if (parser->appending)
        return left == 0 ||
               fail(status, "-np announces %" PRId64 " parameters, but '%s' follows them", announced, *parser->next);
    parser->parameters = (Parameters){parser->next, (size_t)left};
    if (announced < 0)
        return true;
    if (left > announced || (left < announced && syntax->exact_count))
        return fail(status, "-np announces %" PRId64 " parameters, but %" PRId64 " follow", announced, left);
    if (left < announced)
        log_warning("-np announces %" PRId64 " parameters, but only %" PRId64 " follow", announced, left);
    else if (left > 0)
        log_warning("-p is missing after -np %" PRId64, announced);
    return true;
}

static bool read_options(Parser *parser, Status *status)
{
    while (parser->next < parser->end && is_option(*parser->next)) {
        if (!read_option_word(parser, status))
            return false;
        if (!parser->marked || parser->appending || parser->announced < 0)
            continue;
        if (parser->end - parser->next > parser->announced && strcmp(*parser->next, "--") == 0)
            parser->next++;
        if (parser->end - parser->next >= parser->announced) {
            parser->parameters = (Parameters){parser->next, (size_t)parser->announced};
            parser->next += parser->announced;
            parser->appending = true;
        }
    }
    return true;
}

static bool apply_uses(const Parser *parser, bool appended, void *own, SharedOptions *shared, Status *status)
{
    for (const Use *use = parser->uses; use && use < parser->uses + parser->use_count; use++)
        if (use->appended == appended && !apply(use, member_of(use->row, own, shared), status))
            return false;
    return true;
}

static void parser_start(Parser *parser, const Syntax *syntax, bool in_mode, int argc, const char *const *argv)
{
    *parser = (Parser){.next = argv + (argc > 0), .end = argv + argc, .announced = -1};
    flag_table_fill(&parser->table, syntax);
    for (size_t i = 0; i < parser->table.count; i++) {
        const FlagRow *row = &parser->table.rows[i];
        unsigned kind = row->flag->argument ? POPT_ARG_STRING : POPT_ARG_NONE;
        if (strcmp(row->flag->name, "np") == 0)
            kind |= POPT_ARGFLAG_ONEDASH;
        parser->popt[i] = (struct poptOption){row->flag->name, row->letter, kind, .val = (int)i + 1};
        for (const FlagLetter *other = syntax->mode.letters; in_mode && other->name; other++) {
            if (strcmp(other->name, row->flag->name) == 0)
                parser->popt[i].shortName = other->letter;
            else if (other->letter == row->letter)
                parser->popt[i].shortName = 0;
        }
    }
}

/* A trial reading. A word that it leaves over, and that is no number, is the argument of a usual flag. */
static bool is_in_mode(const Syntax *syntax, int argc, const char *const *argv)
{
    Parser parser;
    Status ignored = {0};
    bool found = false;
    double number;

    parser_start(&parser, syntax, true, argc, argv);
    const bool ok = read_options(&parser, &ignored);
    for (size_t i = 0; i < parser.use_count; i++)
        found |= strcmp(parser.uses[i].row->flag->name, syntax->mode.when) == 0;
    free(parser.uses);
    return found && (!ok || parser.next == parser.end || strcmp(*parser.next, "--") == 0 ||
                     number_parse(span_of(*parser.next), &number));
}

bool flags_parse(const Syntax *syntax, int argc, const char *const *argv, void *own, SharedOptions *shared,
                 Status *status)
{
    Parser parser;

    parser_start(&parser, syntax, syntax->mode.when && is_in_mode(syntax, argc, argv), argc, argv);
    *shared = shared_defaults();

    /* What a BOINC client appended goes first, so that the workunit's own flags override it. */
    const bool ok = read_options(&parser, status) && take_remaining_parameters(&parser, syntax, status) &&
                    apply_uses(&parser, true, own, shared, status) && apply_uses(&parser, false, own, shared, status) &&
                    shared_complete(shared, status);
    shared->parameters = parser.parameters;
    free(parser.uses);
    return ok;
}

bool flags_change_files(const Syntax *syntax, void *own, SharedOptions *shared,
                        const char *(*change)(void *context, const char *name, Status *status), void *context,
                        Status *status)
{
    FlagTable table;
    flag_table_fill(&table, syntax);
    for (const FlagRow *row = table.rows; row < table.rows + table.count; row++) {
        if (row->flag->kind != FLAG_FILE)
            continue;
        const char **name = member_of(row, own, shared);
        if (*name && **name && !(*name = change(context, *name, status)))
            return false;
    }
    return true;
}
