#include "common/text/fits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "common/base/array.h"
#include "common/base/system.h"

bool fits_is(const char *path)
{
    static const char magic[] = "SIMPLE  =";
    char start[sizeof magic] = "";
    gzFile file = system_file_kind(path) == FILE_REGULAR ? gzopen(path, "rb") : NULL;
    if (!file)
        return false;
    gzread(file, start, sizeof start - 1);
    gzclose(file);
    return strcmp(start, magic) == 0;
}

#ifdef HALOSTREAM_FITS_LIBRARY
#include <fitsio.h>

#define FITS_CALLS(CALL)                                                                                               \
    CALL(ffdkopn)                                                                                                      \
    CALL(ffclos) CALL(ffmrhd) CALL(ffgnrwll) CALL(ffgncl) CALL(ffgkys) CALL(ffgtclll) CALL(ffgcvd) CALL(ffgerr)
#define AS_MEMBER(name) __typeof__(name) *(name);
#define AS_LOOKUP(name)                                                                                                \
    found = found && (table->name = (__typeof__(table->name))system_library_function(library, #name)) != NULL;

struct FitsTable {
    FITS_CALLS(AS_MEMBER)
    fitsfile *file;
    size_t rows;
    Text heading;
};

static bool load_library(FitsTable *table, Status *status)
{
    SystemLibrary *library = system_library_open(HALOSTREAM_FITS_LIBRARY, status);
    bool found = library != NULL;
    FITS_CALLS(AS_LOOKUP)
    return found ||
           fail_with(status, ERROR_HOST,
                     "reading FITS needs CFITSIO, and %s cannot be loaded; install it, or save the table as ECSV",
                     HALOSTREAM_FITS_LIBRARY);
}

static bool succeeded(const FitsTable *table, int code, const char *path, Status *status)
{
    char words[FLEN_STATUS] = "";
    if (code != 0)
        table->ffgerr(code, words);
    return code == 0 || fail(status, "%s: cannot read the FITS table: %s", path,
                             code == END_OF_FILE ? "it is missing or cut short" : words);
}

/* Empty if there is no such key. Gaia's "Angle[deg]" gives "deg", and what would split a label is blanked out. */
static void read_word(const FitsTable *table, const char *stem, int column, char word[FLEN_VALUE])
{
    char key[FLEN_KEYWORD];
    snprintf(key, sizeof key, "%s%d", stem, column);
    *word = '\0';
    table->ffgkys(table->file, key, word, NULL, &(int){0});
    const char *bracket = strchr(word, '[');
    if (bracket && strcmp(stem, "TUNIT") == 0)
        memmove(word, bracket, strlen(bracket) + 1);
    for (char *c = word; (c = strpbrk(c, ",\"[]#;|"));)
        *c = ' ';
}

static bool make_heading(FitsTable *table, int columns, const char *path, Status *status)
{
    char *text = array_new((size_t)columns + 1, 2 * FLEN_VALUE + 16, "columns", status), *end = text;
    for (int i = 1; text && i <= columns; i++) {
        char name[FLEN_VALUE], unit[FLEN_VALUE];
        read_word(table, "TTYPE", i, name);
        read_word(table, "TUNIT", i, unit);
        end += sprintf(end, *unit ? "%s [%s]%c" : "%s%s%c", *name ? name : "unnamed", unit, i < columns ? ',' : '\n');
    }
    for (int i = 1; text && i <= columns; i++)
        end += sprintf(end, "0.5%c", i < columns ? ',' : '\n');
    const bool ok =
        text && text_from_bytes(&table->heading, path, text, (size_t)(end - text), TEXT_LIMIT_SMALL, status);
    free(text);
    return ok;
}

bool fits_table_next(FitsTable *table, const char *path, Status *status)
{
    int code = 0, kind = IMAGE_HDU, columns = 0;
    LONGLONG rows = 0;
    text_free(&table->heading);
    if (!table->file) /* this takes the name as it stands, and never as a URL */
        table->ffdkopn(&table->file, path, READONLY, &code);
    while (code == 0 && kind == IMAGE_HDU)
        table->ffmrhd(table->file, 1, &kind, &code);
    if (code == 0) {
        table->ffgnrwll(table->file, &rows, &code);
        table->ffgncl(table->file, &columns, &code);
    }
    table->rows = (size_t)rows;
    return succeeded(table, code, path, status) && make_heading(table, columns, path, status);
}

FitsTable *fits_table_open(const char *path, Status *status)
{
    FitsTable *table = array_new(1, sizeof *table, "tables", status);
    if (table && load_library(table, status) && fits_table_next(table, path, status))
        return table;
    fits_table_close(table);
    return NULL;
}

void fits_table_close(FitsTable *table)
{
    if (!table)
        return;
    if (table->file)
        table->ffclos(table->file, &(int){0});
    text_free(&table->heading);
    free(table);
}

bool fits_table_read(FitsTable *table, size_t column, double *values, Status *status)
{
    int code = 0, type = 0;
    LONGLONG repeat = 0;
    table->ffgtclll(table->file, (int)column + 1, &type, &repeat, NULL, &code);
    if (code == 0 && (repeat != 1 || type == TSTRING || type == TLOGICAL || type < 0))
        return fail(status, "%s: column %zu holds text, flags or arrays, expected one number for each row",
                    table->heading.name, column + 1);
    table->ffgcvd(table->file, (int)column + 1, 1, 1, (LONGLONG)table->rows, NAN, values, &(int){0}, &code);
    return succeeded(table, code, table->heading.name, status);
}

#else

struct FitsTable {
    size_t rows;
    Text heading;
};

FitsTable *fits_table_open(const char *path, Status *status)
{
    status_set(status, ERROR_INPUT, "%s is FITS, and this build has no CFITSIO; save the table as ECSV or CSV", path);
    return NULL;
}

bool fits_table_next(FitsTable *table, const char *path, Status *status)
{
    (void)table;
    return fail(status, "%s has no table", path);
}

void fits_table_close(FitsTable *table)
{
    free(table);
}

bool fits_table_read(FitsTable *table, size_t column, double *values, Status *status) /* NOLINT: the other one writes */
{
    (void)values;
    return fail(status, "%s has no column %zu", table->heading.name, column + 1);
}

#endif

const Text *fits_table_heading(const FitsTable *table)
{
    return &table->heading;
}

size_t fits_table_rows(const FitsTable *table)
{
    return table->rows;
}
