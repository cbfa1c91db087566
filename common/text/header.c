#include "common/text/header.h"

#include "common/text/number.h"

Labels header_labels(const Header *header)
{
    return labels_of(header->row, header->separator, header->bare_units);
}

size_t header_find(const Header *header, const char *names)
{
    Labels labels = header_labels(header);
    for (Label label; labels_next(&labels, &label);)
        if (name_among(label.name, names))
            return label.position;
    return TABLE_ABSENT;
}

static bool note_columns(Header *header, const Label *label, TableColumns columns, const char *choices)
{
    bool ours = false;
    for (size_t i = 0; i < columns.count && !span_empty(label->name); i++) {
        const TableColumn *column = &columns.items[i];
        ColumnChoice choice;
        const bool chosen = column_chosen(choices, column, &choice) && !span_empty(choice.field) &&
                            !char_is_digit(choice.field.start[0]) &&
                            (name_equals(choice.field, label->name) || name_equals(choice.field, label->text));
        if (!chosen && !name_among(label->name, column->names) &&
            (span_empty(label->unit) || !name_among(label->text, column->names)))
            continue;
        ours = true;
        if (header->first[i] == TABLE_ABSENT)
            header->first[i] = label->position;
    }
    return ours;
}

static void note_shape(Header *header, const Label *label)
{
    bool letter = false, code = false, blank = false;
    for (const char *c = label->name.start; c < label->name.end; c++) {
        letter |= char_is_letter(*c) || (unsigned char)*c >= 0x80;
        code |= char_is_digit(*c) || *c == '_';
        blank |= *c == ' ';
    }
    double value;
    header->has_values |= span_find(label->name, '=') || number_parse(label->name, &value);
    header->coded += letter && code && !blank;
    header->single_words += letter && !blank;
}

/* Bare numbers must start at 0, as pandas' do: 1 2 3 is a row. */
static void note_numbering(Header *header)
{
    Labels labels = header_labels(header);
    size_t count = 0, start = 0, number;
    for (Label label; labels_next(&labels, &label); count++) {
        while (count == 0 && label_is_index(&label))
            if (header->index_fields++, !labels_next(&labels, &label))
                return;
        if (!label_is_numbered(&label, &number))
            return;
        if (count == 0 && !char_is_digit(*label.name.start))
            start = number > 0;
        if (number != start + count)
            return;
    }
    header->numbered = count > 1;
}

static Header read_with(Header header, char separator, TableColumns columns, const char *choices)
{
    header.separator = separator;
    for (size_t i = 0; i < TABLE_MAX_COLUMNS; i++)
        header.first[i] = TABLE_ABSENT;
    Labels labels = header_labels(&header);
    for (Label label; labels_next(&labels, &label);) {
        header.customary += note_columns(&header, &label, columns, choices) || label_is_customary(&label);
        note_shape(&header, &label);
    }
    header.width = labels.count;
    header.prose = labels.prose;
    for (size_t i = 0; i < columns.count; i++) {
        header.found += header.first[i] != TABLE_ABSENT;
        header.missing += header.first[i] == TABLE_ABSENT && !columns.items[i].optional;
    }
    note_numbering(&header);
    return header;
}

/* Blanks yield to a separator that does as well: they may also stand within names. */
Header header_read(const Lines *lines, Span row, bool bare_units, TableColumns columns, const char *choices)
{
    Span comment;
    const Header line = {
        .lines = *lines, .row = row, .comment = lines_comment(lines, &comment), .bare_units = bare_units};
    Header best = read_with(line, FIELDS_BLANKS, columns, choices);
    for (const char *separator = FIELDS_SEPARATORS; *separator; separator++) {
        if (*separator == FIELDS_BLANKS || !span_find(span_trim(row), *separator))
            continue;
        const Header header = read_with(line, *separator, columns, choices);
        if (header.found >= best.found && header.width > 1)
            best = header;
    }
    return best;
}
