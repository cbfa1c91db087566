/* Command lines as the stock client reads them, from tables of flags. Parsing neither exits nor touches files. */
#ifndef COMMON_CLI_FLAGS_H
#define COMMON_CLI_FLAGS_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "common/base/status.h"

typedef struct {
    bool given;
    uint32_t value;
} Seed;

enum { WORD_LIST_MAX = 256 };

typedef struct {
    const char *items[WORD_LIST_MAX];
    size_t count;
} WordList;

typedef struct {
    const char *first, *second;
} WordPair;

/* Each kind names the type of the member that the flag sets. Words point into argv. */
typedef enum {
    FLAG_SWITCH,  /* bool */
    FLAG_WORD,    /* const char * */
    FLAG_FILE,    /* const char *; under a BOINC client the driver replaces it with the real name */
    FLAG_INTEGER, /* int or unsigned, from `least` to `most` */
    FLAG_REAL,    /* double, from `least` to `most` */
    FLAG_CHOICE,  /* int or an enum: the word's place, from 0, in an `argument` such as "reference|fast" */
    FLAG_SEED,    /* Seed */
    FLAG_LIST,    /* WordList: one word for each time that the flag is given */
    FLAG_PAIR,    /* WordPair: the flag takes two words */
    FLAG_IGNORED, /* no member; it takes a word if it has an `argument` */
} FlagKind;

typedef struct {
    const char *name; /* without the dashes */
    char letter;      /* or 0 */
    FlagKind kind;
    size_t offset;        /* of the member, in the options struct */
    const char *argument; /* as --help shows it; NULL for none */
    const char *help;
    double least, most;
} Flag;

/* One heading of --help. Lists of flags, of topics and of letters end with a row of zeros. */
typedef struct {
    const char *title;
    const Flag *flags;
} FlagTopic;

/* A program's short name for a shared flag. */
typedef struct {
    char letter;
    const char *name;
} FlagLetter;

/* With the flag `when` among the options, these letters stand for these switches instead of their usual flags. */
typedef struct {
    const char *when;
    const FlagLetter *letters;
} FlagMode;

typedef struct {
    const char *program;
    const char *summary;  /* what the program does; --help wraps it */
    const char *examples; /* printed as it stands */
    const FlagTopic *topics;
    const FlagLetter *letters;
    FlagMode mode;    /* optional */
    bool exact_count; /* fewer parameters than -np announced is an error rather than a warning */
} Syntax;

/* The search parameters, as they were typed. */
typedef struct {
    const char *const *items;
    size_t count;
} Parameters;

typedef struct SharedOptions SharedOptions;

/* Sets the members of `own` that the program's flags name, leaving the rest, and fills in all of `shared`. */
bool flags_parse(const Syntax *syntax, int argc, const char *const *argv, void *own, SharedOptions *shared,
                 Status *status);

/* Calls `change` on each FLAG_FILE member that is set, and stores what it returns. NULL from it is a failure. */
bool flags_change_files(const Syntax *syntax, void *own, SharedOptions *shared,
                        const char *(*change)(void *context, const char *name, Status *status), void *context,
                        Status *status);

/* An integer as C writes it (010 is 8, 0x10 is 16), for the words of pairs and lists. `flag` is for the message. */
bool flags_integer(const char *flag, const char *word, int64_t least, int64_t most, int64_t *value, Status *status);

void flags_print_help(const Syntax *syntax, FILE *file);
void flags_print_usage(const Syntax *syntax, FILE *file);

#endif
