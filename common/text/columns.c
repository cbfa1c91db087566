#include "common/text/columns.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_NAME = 64 };

static bool counts_in_name(char c)
{
    return char_is_letter(c) || char_is_digit(c) || (unsigned char)c >= 0x80;
}

bool name_equals(Span a, Span b)
{
    for (;; a.start++, b.start++) {
        while (!span_empty(a) && !counts_in_name(*a.start))
            a.start++;
        while (!span_empty(b) && !counts_in_name(*b.start))
            b.start++;
        if (span_empty(a) || span_empty(b))
            return span_empty(a) && span_empty(b);
        if (char_lower(*a.start) != char_lower(*b.start))
            return false;
    }
}

bool name_among(Span name, const char *names)
{
    while (*names && span_length(name) <= LONGEST_NAME) {
        const Span choice = {names, names + strcspn(names, "|")};
        if (name_equals(choice, name))
            return true;
        names = choice.end + (*choice.end == '|');
    }
    return false;
}

Span column_name(const TableColumn *column)
{
    return (Span){column->names, column->names + strcspn(column->names, "|")};
}

/* `*rest` becomes NULL after the last. */
static bool next_item(const char **rest, Span *item)
{
    if (!*rest)
        return false;
    *item = (Span){*rest, *rest + strcspn(*rest, ",")};
    *rest = *item->end ? item->end + 1 : NULL;
    return true;
}

bool column_chosen(const char *choices, const TableColumn *column, ColumnChoice *choice)
{
    for (Span item; next_item(&choices, &item);)
        if (span_cut(item, '=', &choice->name, &choice->field) && name_among(choice->name, column->names))
            return true;
    return false;
}

bool columns_any_chosen(const char *choices, TableColumns columns)
{
    ColumnChoice choice;
    for (size_t i = 0; i < columns.count; i++)
        if (column_chosen(choices, &columns.items[i], &choice))
            return true;
    return false;
}

static const TableColumn *column_named(Span name, const TableColumns *kinds, size_t kind_count, Status *status)
{
    char known[sizeof status->message / 2] = "";
    for (const TableColumns *kind = kinds; kind < kinds + kind_count; kind++) {
        for (const TableColumn *column = kind->items; column < kind->items + kind->count; column++) {
            if (name_among(name, column->names))
                return column;
            const size_t used = strlen(known);
            snprintf(known + used, sizeof known - used, "%s%.*s", used ? ", " : "",
                     (int)span_length(column_name(column)), column->names);
        }
    }
    status_set(status, ERROR_INPUT, "--columns: found the name %s, expected one of %s", span_show(name).text, known);
    return NULL;
}

bool columns_check_choices(const char *choices, const TableColumns *kinds, size_t kind_count, Status *status)
{
    const char *rest = choices;
    for (Span item, name, field; next_item(&rest, &item);) {
        if (!span_cut(item, '=', &name, &field))
            return fail(status, "--columns: found %s, expected NAME=COLUMN", span_show(item).text);
        const TableColumn *column = column_named(name, kinds, kind_count, status);
        if (!column)
            return false;
        if (span_empty(field) && !column->optional)
            return fail(status, "--columns: found no column for %s, which is needed", span_show(name).text);
        ColumnChoice again;
        if (column_chosen(rest, column, &again))
            return fail(status, "--columns: found %s and %s, expected one choice for a quantity", span_show(name).text,
                        span_show(again.name).text);
    }
    return true;
}
