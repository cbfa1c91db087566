#include "common/text/ecsv.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "common/base/output.h"
#include "common/text/number.h"

bool ecsv_wanted(const char *path)
{
    return path_has_extension(path, ".ecsv");
}

/* Escaped down to ASCII, so that the file opens in any encoding and no text can end its line or make a tag. */
static void write_string(FILE *file, const char *text)
{
    fputc('"', file);
    for (const unsigned char *c = (const unsigned char *)text; *c;) {
        const uint32_t code = utf8_take(&c);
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

static void write_list(FILE *file, const double *list, size_t length)
{
    fputc('[', file);
    for (size_t i = 0; i < length; i++) {
        fputs(i ? ", " : "", file);
        write_scalar(file, list[i]);
    }
    fputc(']', file);
}

static void write_entries(FILE *file, const EcsvEntry *entries, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        fprintf(file, "# - {%s: ", entries[i].key);
        if (entries[i].text)
            write_string(file, entries[i].text);
        else if (entries[i].list)
            write_list(file, entries[i].list, entries[i].length);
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
    ecsv_write_typed_header(file, table, NULL);
}

void ecsv_write_typed_header(FILE *file, const EcsvTable *table, const char *const *types)
{
    fputs("# %ECSV 1.0\n# ---\n# datatype:\n", file);
    for (const EcsvColumn *column = table->columns; column < table->columns + table->column_count; column++) {
        fputs("# - {name: ", file);
        write_string(file, column->name);
        write_attribute(file, "unit", column->unit);
        const char *type = types ? types[column - table->columns] : NULL;
        fprintf(file, ", datatype: %s", type ? type : column->whole ? "int64" : "float64");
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

void ecsv_write_numbers(FILE *file, const EcsvTable *table, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            fputc(' ', file);
        if (table->columns[i].whole)
            fprintf(file, "%.0f", values[i]);
        else
            fputs(number_format(values[i]).text, file);
    }
}

void ecsv_write_row(FILE *file, const EcsvTable *table, const double *values)
{
    ecsv_write_numbers(file, table, values, table->column_count);
    fputc('\n', file);
}

/* A quotation mark that is doubled already stays so. */
void ecsv_write_text(FILE *file, Span text)
{
    fputc('"', file);
    for (const char *c = text.start; c < text.end; c++) {
        fputc(*c == '\n' ? ' ' : *c, file);
        if (*c == '"')
            fputc('"', file);
        c += *c == '"' && c + 1 < text.end && c[1] == '"';
    }
    fputc('"', file);
}
