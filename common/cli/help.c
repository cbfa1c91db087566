/* --help and --usage. */
#include <string.h>

#include "common/cli/table.h"

enum { PAGE_WIDTH = 100, HELP_COLUMN = 38 };

/* Carries on from `column`, breaking lines between words. */
static void print_wrapped(FILE *file, const char *text, int column, int indent)
{
    while (*text) {
        const int length = (int)strcspn(text, " ");
        if (column > indent && column + 1 + length > PAGE_WIDTH)
            column = fprintf(file, "\n%*s", indent, "") - 1;
        column += fprintf(file, "%s%.*s", column > indent ? " " : "", length, text);
        text += length + (text[length] == ' ');
    }
    fputc('\n', file);
}

static void print_flag(FILE *file, const FlagRow *row)
{
    const Flag *flag = row->flag;
    int column = row->letter ? fprintf(file, "  -%c, ", row->letter) : fprintf(file, "      ");

    column += fprintf(file, "%s%s", strcmp(flag->name, "np") == 0 ? "-" : "--", flag->name);
    if (flag->argument)
        column += fprintf(file, " %s", flag->argument);
    if (column + 2 > HELP_COLUMN) {
        fputc('\n', file);
        column = 0;
    }
    fprintf(file, "%*s", HELP_COLUMN - column, "");
    print_wrapped(file, flag->help ? flag->help : "", HELP_COLUMN, HELP_COLUMN);
}

static void print_synopsis(const Syntax *syntax, FILE *file)
{
    fprintf(file, "Usage: %s [OPTION ...] [-np N -p] [PARAMETER ...]\n", syntax->program);
}

void flags_print_help(const Syntax *syntax, FILE *file)
{
    FlagTable table;
    flag_table_fill(&table, syntax);

    print_synopsis(syntax, file);
    fputc('\n', file);
    print_wrapped(file, syntax->summary, 0, 0);
    for (const FlagRow *row = table.rows; row < table.rows + table.count; row++) {
        if (row == table.rows || row->topic != row[-1].topic)
            fprintf(file, "\n%s:\n", row->topic);
        print_flag(file, row);
    }
    fprintf(file, "\nExamples:\n%s", syntax->examples);
}

void flags_print_usage(const Syntax *syntax, FILE *file)
{
    FlagTable table;
    int column = 0;

    flag_table_fill(&table, syntax);
    print_synopsis(syntax, file);
    for (const FlagRow *row = table.rows; row < table.rows + table.count; row++) {
        const char *argument = row->flag->argument;
        const char letter[] = {'-', row->letter, '|', '\0'};
        char entry[128];
        const int length = snprintf(entry, sizeof entry, "[%s--%s%s%s]", row->letter ? letter : "", row->flag->name,
                                    argument ? " " : "", argument ? argument : "");
        if (column + 2 + length > PAGE_WIDTH)
            column = fprintf(file, "\n") - 1;
        column += fprintf(file, "%s%s", column ? " " : "  ", entry);
    }
    fprintf(file, "\nRun %s --help for what these mean, and for examples.\n", syntax->program);
}
