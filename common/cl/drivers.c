#include "common/cl/drivers.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/input.h"
#include "common/base/system.h"
#include "common/maths/maths.h"

typedef struct {
    size_t to_skip;
    bool is_broken; /* `status` says which, and why */
    Status *status;
    Path loaded; /* the name of one that did load; empty if none has */
} Survey;

static bool is_icd_file(const char *path)
{
    const char *suffix = strrchr(path, '.');
    return suffix && strcmp(suffix, ".icd") == 0;
}

static void note_broken(Survey *survey, const char *name, const char *why)
{
    if (survey->to_skip > 0) {
        survey->to_skip--;
        return;
    }
    survey->is_broken = true;
    status_set(survey->status, ERROR_INPUT, "the OpenCL driver %s cannot be loaded: %s", name, why);
}

static void try_library(Survey *survey, const char *name, const char *library)
{
    Status why = {0};
    if (system_library_open(library, &why))
        survey->loaded = path_format("%s", name);
    else
        note_broken(survey, name, why.message);
    maths_restore_arithmetic(); /* that may have loaded part of a driver */
}

/* Its first line names the library. */
static void try_icd_file(Survey *survey, const char *path)
{
    Path library = {0};
    Contents file = {0};
    Status why = {0};
    if (system_file_kind(path) == FILE_OTHER)
        return;
    const bool is_read = input_read(path, sizeof library.text - 1, &file, &why);
    if (is_read && file.size > 0)
        memcpy(library.text, file.bytes, file.size);
    free(file.bytes);
    library.text[strcspn(library.text, "\n")] = '\0';
    if (*library.text)
        try_library(survey, path, library.text);
    else
        note_broken(survey, path, is_read ? "it names no library" : why.message);
}

static void try_folder(Survey *survey, const char *folder)
{
    PathList files = system_list_files(path_format("%s/", folder).text);
    for (size_t i = 0; i < files.count && !survey->is_broken; i++)
        if (is_icd_file(files.paths[i]))
            try_icd_file(survey, files.paths[i]);
    path_list_free(&files);
}

static const char *setting(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

/* It looks where ocl-icd does: see libOpenCL(7). */
static void try_drivers(Survey *survey)
{
    const char *folder = setting("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors");
    const char *named = setting("OCL_ICD_VENDORS", folder);
    const Path in_folder = path_format("%s/%s", folder, named);
    if (system_file_kind(named) == FILE_FOLDER)
        try_folder(survey, named);
    else if (is_icd_file(named))
        try_icd_file(survey,
                     !strchr(named, '/') && system_file_kind(in_folder.text) != FILE_MISSING ? in_folder.text : named);
    else if (strstr(named, ".so"))
        try_library(survey, named, named);
}

bool drivers_all_load(size_t skipped, Status *status)
{
    Survey survey = {.to_skip = skipped, .status = status};
    try_drivers(&survey);
    return !survey.is_broken;
}

bool drivers_explain_absence(Status *status)
{
    Survey survey = {.status = status};
    try_drivers(&survey);
    if (survey.is_broken)
        return false;
    if (*survey.loaded.text)
        return fail(status, "the OpenCL driver %s offers no platform", survey.loaded.text);
    return fail(status, "no OpenCL platform is installed");
}
