#include "nbody/format/body_kinds.h"

#include <math.h>
#include <string.h>

#include "common/base/log.h"
#include "common/text/number.h"

static bool refuse(const Table *table, const Place *kind, const char *found, Status *status)
{
    return lines_fail(&table->lines, status,
                      "found %s in the column %s, which does not say which bodies are dark; name the column type "
                      "(1: light, -1: dark), dark (0: light, 1: dark) or light (1: light, 0: dark), in the header or "
                      "as in --columns dark=COLUMN",
                      found, span_show(kind->label).text);
}

static bool rule_of_flags(const Table *table, const Place *kind, const KindEvidence *evidence, KindRule *rule,
                          Status *status)
{
    const bool light = name_among(kind->name, KIND_NAMES_LIGHT);
    if (evidence->seen_fraction || evidence->least < -1 || evidence->most > 1)
        return refuse(table, kind, "numbers other than 0 and 1", status);
    if (light ? evidence->least < 0 && evidence->seen_zero
              : evidence->least < 0 && evidence->most > 0 && !name_among(kind->name, "typ"))
        return refuse(table, kind, "-1 beside another flag", status);
    *rule = light ? DARK_UNLESS_POSITIVE : evidence->least < 0 ? DARK_IF_NEGATIVE : DARK_IF_POSITIVE;
    return true;
}

bool kinds_choose_rule(const Table *table, const Place *kind, const KindEvidence *evidence, KindRule *rule,
                       Status *status)
{
    const bool ignore = name_among(kind->name, "ignore"),
               type = span_empty(kind->name) || name_among(kind->name, "type");
    *rule = DARK_IF_POSITIVE;
    if (name_among(kind->name, KIND_NAMES_DARK "|" KIND_NAMES_LIGHT))
        return rule_of_flags(table, kind, evidence, rule, status);
    if (evidence->is_output || (ignore && (table->had_logical || (evidence->least == 0 && evidence->seen_zero))))
        return true;
    if (table->had_logical)
        return refuse(table, kind, "True or False", status);

    if (evidence->rules >= RULES_1_96 && !kind->chosen) {
        if (!evidence->seen_zero)
            log_warning("%s: every body is dark, because since 1.96 only a 0 marks a light one. If 1 is meant to be "
                        "light, as it was before, head the column light or give --columns light=COLUMN",
                        table->lines.text->name);
        *rule = DARK_UNLESS_ZERO;
        return true;
    }

    *rule = DARK_IF_NEGATIVE;
    if (evidence->least < 0 || evidence->most == 0 || (type && kind->chosen))
        return true;
    if (ignore && kind->chosen) {
        *rule = DARK_IF_POSITIVE;
        return true;
    }
    /* The stock client reads such a file, and takes every body for light. Its samples head their types "ignore". */
    const bool stock = span_empty(kind->name) || (table->header.comment && table->separator == FIELDS_BLANKS);
    if (stock && type && evidence->seen_zero)
        log_warning("%s: types 0 and 1 are both light; if 1 is meant to be dark, name the column dark",
                    table->lines.text->name);
    if ((stock && (type || ignore)) || (type && evidence->least == evidence->most))
        return true;
    return refuse(table, kind,
                  evidence->least == evidence->most ? "the same positive number in every row"
                                                    : "several numbers and no negative one",
                  status);
}

static bool same_text(Span a, Span b)
{
    return span_length(a) == span_length(b) && memcmp(a.start, b.start, span_length(a)) == 0;
}

/* Whether it has just two values, each a word or a single digit. */
static bool holds_two_flags(const Table *table, size_t position)
{
    Table ahead = *table;
    Span flags[2];
    size_t count = 0;
    while (table_next(&ahead)) {
        Fields fields = table_fields(&ahead);
        Span field = {0};
        for (size_t i = 0; i <= position; i++)
            if (!fields_next(&fields, &field))
                return false;
        double value;
        if (number_parse(field, &value) && (fabs(value) > 9 || value != trunc(value)))
            return false;
        if ((count > 0 && same_text(field, flags[0])) || (count > 1 && same_text(field, flags[1])))
            continue;
        if (count == 2)
            return false;
        flags[count++] = field;
    }
    return count == 2;
}

void kinds_warn_of_unread_flags(const Table *table)
{
    Labels labels = header_labels(&table->header);
    for (Label label; table->named && labels_next(&labels, &label);) {
        bool read = label_is_index(&label);
        for (size_t i = 0; i < table->wanted; i++)
            read |= table->places[i].position == label.position;
        if (!read && holds_two_flags(table, label.position)) {
            log_warning("%s: every body is light; if the column %s marks dark ones, give --columns dark=COLUMN, "
                        "light=COLUMN or type=COLUMN, with 0 and 1 in place of any words",
                        table->lines.text->name, span_show(label.text).text);
            return;
        }
    }
}
