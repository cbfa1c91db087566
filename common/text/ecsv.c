#include "common/text/ecsv.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "common/text/number.h"

enum { LONGEST_HEADER = 1 << 24 };

bool ecsv_wanted(const char *path)
{
    const Span name = span_of(path);
    const size_t length = strlen(".ecsv");
    return span_length(name) >= length && span_is((Span){name.end - length, name.end}, ".ecsv");
}

/* Moves past one character of UTF-8, or else past one byte, which is taken for Latin-1. */
static uint32_t take_character(const unsigned char **text)
{
    const unsigned char *c = (*text)++;
    const unsigned more = *c >= 0xf0 ? 3 : *c >= 0xe0 ? 2 : *c >= 0xc2 ? 1 : 0;
    uint32_t code = *c & (0x3fU >> more);
    for (unsigned i = 1; i <= more; i++) {
        if ((c[i] & 0xc0) != 0x80)
            return *c;
        code = code << 6 | (c[i] & 0x3fU);
    }
    if (more == 0 || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
        return *c;
    *text += more;
    return code;
}

/* Escaped down to ASCII, so that the file opens in any encoding and no text can end its line or make a tag. */
static void write_string(FILE *file, const char *text)
{
    fputc('"', file);
    for (const unsigned char *c = (const unsigned char *)text; *c;) {
        const uint32_t code = take_character(&c);
        if (code < ' ' || code > '~' || code == '"' || code == '\\' || code == '<')
            fprintf(file, code <= 0xff ? "\\x%02" PRIx32 : "\\U%08" PRIx32, code);
        else
            fputc((int)code, file);
    }
    fputc('"', file);
}

/* YAML 1.1 has its own words for what is not finite, and takes "1e-05" for a string. */
static void write_scalar(FILE *file, double value)
{
    const NumberText number = number_format(value);
    const int before_exponent = (int)strcspn(number.text, "e");
    if (!isfinite(value))
        fputs(isnan(value) ? ".nan" : value < 0 ? "-.inf" : ".inf", file);
    else if (number.text[before_exponent] && !strchr(number.text, '.'))
        fprintf(file, "%.*s.0%s", before_exponent, number.text, number.text + before_exponent);
    else
        fputs(number.text, file);
}

static void write_entries(FILE *file, const EcsvEntry *entries, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        fprintf(file, "# - {%s: ", entries[i].key);
        if (entries[i].text)
            write_string(file, entries[i].text);
        else
            write_scalar(file, entries[i].number);
        fputs("}\n", file);
    }
}

static void write_attribute(FILE *file, const char *key, const char *text)
{
    if (text && *text) {
        fprintf(file, ", %s: ", key);
        write_string(file, text);
    }
}

void ecsv_write_header(FILE *file, const EcsvTable *table)
{
    fputs("# %ECSV 1.0\n# ---\n# datatype:\n", file);
    for (const EcsvColumn *column = table->columns; column < table->columns + table->column_count; column++) {
        fputs("# - {name: ", file);
        write_string(file, column->name);
        write_attribute(file, "unit", column->unit);
        fprintf(file, ", datatype: %s", column->whole ? "int64" : "float64");
        write_attribute(file, "description", column->description);
        fputs("}\n", file);
    }
    fputs("# meta: !!omap\n", file);
    write_entries(file, &(EcsvEntry){.key = "creator", .text = "Halostream " HALOSTREAM_VERSION}, 1);
    write_entries(file, table->provenance.entries, table->provenance.count);
    write_entries(file, table->entries, table->entry_count);
    fputs("# schema: astropy-2.0\n", file);
    for (size_t i = 0; i < table->column_count; i++)
        fprintf(file, "%s%c", table->columns[i].name, i + 1 < table->column_count ? ' ' : '\n');
}

void ecsv_write_row(FILE *file, const EcsvTable *table, const double *values)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].whole)
            fprintf(file, "%.0f", values[i]);
        else
            fputs(number_format(values[i]).text, file);
        fputc(i + 1 < table->column_count ? ' ' : '\n', file);
    }
}

/* The header's `key: value` pairs in order, in YAML's block or flow style, with no regard to nesting. That is enough
 * for the two things that we look up, and spares every volunteer's machine a YAML library. */
typedef struct {
    Lines lines;
    Span rest, key, value;
    bool in_meta;
} Pairs;

static bool pairs_open(Pairs *pairs, const Text *text)
{
    *pairs = (Pairs){.lines = lines_of(text)};
    Span first;
    if (!lines_next_any(&pairs->lines) || !lines_comment(&pairs->lines, &first))
        return false;
    first = span_trim(first);
    return span_take(&first, "%ECSV");
}

bool ecsv_is(const Text *text)
{
    Pairs pairs;
    return pairs_open(&pairs, text);
}

/* Up to the next of `stops` that is outside quotes. */
static Span take_scalar(Span *rest, const char *stops)
{
    *rest = span_trim(*rest);
    const char *c = rest->start;
    if (c < rest->end && (*c == '"' || *c == '\'')) {
        const char *close = span_find((Span){c + 1, rest->end}, *c);
        c = close ? close : rest->end;
    }
    while (c < rest->end && !strchr(stops, *c))
        c++;
    const Span scalar = span_unquote((Span){rest->start, c});
    rest->start = c;
    return scalar;
}

static bool pairs_next(Pairs *pairs)
{
    for (;;) {
        while (span_empty(pairs->rest)) {
            if (!lines_next_any(&pairs->lines) || !lines_comment(&pairs->lines, &pairs->rest))
                return false;
            if (pairs->rest.end - pairs->lines.text->data > LONGEST_HEADER) /* it is gone through once for each key */
                return false;
            span_take(&pairs->rest, " ");
            Span section, after;
            if (span_cut(pairs->rest, ':', &section, &after) && char_is_letter(*pairs->rest.start))
                pairs->in_meta = span_is(section, "meta");
        }
        if (strchr(" -{},", *pairs->rest.start)) {
            pairs->rest.start++;
            continue;
        }
        pairs->key = take_scalar(&pairs->rest, ":{},");
        if (span_take(&pairs->rest, ":")) {
            pairs->value = take_scalar(&pairs->rest, "{},");
            return true;
        }
    }
}

bool ecsv_find_entry(const Text *text, const char *key, Span *value, Lines *where)
{
    Pairs pairs;
    for (bool more = pairs_open(&pairs, text); more && (more = pairs_next(&pairs));) {
        if (pairs.in_meta && span_is(pairs.key, key)) {
            *value = pairs.value;
            *where = pairs.lines;
            return true;
        }
    }
    return false;
}

bool ecsv_find_unit(const Text *text, Span column, Span *unit, Lines *where)
{
    Pairs pairs;
    bool in_column = false;
    for (bool more = pairs_open(&pairs, text); more && (more = pairs_next(&pairs)) && !pairs.in_meta;) {
        if (span_is(pairs.key, "name")) {
            in_column = span_length(pairs.value) == span_length(column) && !span_empty(column) &&
                        memcmp(pairs.value.start, column.start, span_length(column)) == 0;
        } else if (in_column && span_is(pairs.key, "unit")) {
            *unit = pairs.value;
            *where = pairs.lines;
            return true;
        }
    }
    return false;
}
