#include "library/result.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"

typedef struct {
    const char *table;
    char name[64], unit[64];
    double *values;
    size_t count;
    bool is_whole;
} Array;

struct hs_result {
    Array *arrays;
    size_t count, capacity;
    size_t last_table; /* where its columns start */
    char *text;
};

hs_result *answer_new(Status *status)
{
    return array_new(1, sizeof(hs_result), "results", status);
}

bool answer_add_array(hs_result *result, const char *table, EcsvColumn column, const double *values, size_t count,
                      Status *status)
{
    Array *arrays = array_grow(result->arrays, &result->capacity, result->count + 1, sizeof *arrays, "columns", status);
    if (!arrays)
        return false;
    result->arrays = arrays;
    Array *array = &arrays[result->count++];
    *array = (Array){table, .values = array_new(count, sizeof(double), "numbers", status), count, column.whole};
    snprintf(array->name, sizeof array->name, "%s", column.name);
    snprintf(array->unit, sizeof array->unit, "%s", column.unit ? column.unit : "");
    if (array->values && values)
        memcpy(array->values, values, count * sizeof *values);
    return array->values != NULL;
}

bool answer_add_table(hs_result *result, const char *table, const EcsvColumn *columns, size_t width, size_t rows,
                      Status *status)
{
    result->last_table = result->count;
    for (size_t i = 0; i < width; i++)
        if (!answer_add_array(result, table, columns[i], NULL, rows, status))
            return false;
    return true;
}

void answer_set_row(hs_result *result, size_t row, const double *values)
{
    for (size_t i = result->last_table; i < result->count; i++)
        result->arrays[i].values[row] = *values++;
}

bool answer_add_tags(hs_result *result, const Result *tags, Status *status)
{
    for (const Tag *tag = tags->tags; tag && tag < tags->tags + tags->tag_count; tag++)
        if (!answer_add_array(result, "tags", (EcsvColumn){.name = tag->name}, tag->values, tag->count, status))
            return false;
    return true;
}

void answer_set_text(hs_result *result, char *text)
{
    result->text = text;
}

bool answer_deliver(hs_result *result, bool ok, hs_result **to)
{
    *to = ok ? result : NULL;
    if (!ok)
        hs_result_free(result);
    return ok;
}

int hs_get_array(const hs_result *result, const char *table, size_t index, hs_array *array)
{
    for (size_t i = 0; result && table && array && i < result->count; i++) {
        const Array *own = &result->arrays[i];
        if (strcmp(own->table, table) == 0 && index-- == 0) {
            *array = (hs_array){own->name, own->unit, own->values, own->count, own->is_whole};
            return 1;
        }
    }
    return 0;
}

int hs_find_array(const hs_result *result, const char *table, const char *name, hs_array *array)
{
    hs_array found;
    for (size_t i = 0; name && array && hs_get_array(result, table, i, &found); i++)
        if (strcmp(found.name, name) == 0) {
            *array = found;
            return 1;
        }
    return 0;
}

const char *hs_result_text(const hs_result *result)
{
    return result && result->text ? result->text : "";
}

void hs_result_free(hs_result *result)
{
    if (!result)
        return;
    for (size_t i = 0; i < result->count; i++)
        free(result->arrays[i].values);
    free(result->arrays);
    free(result->text);
    free(result);
}
