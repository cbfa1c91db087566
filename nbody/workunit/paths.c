/* Keeps the files of a workunit inside the working folder or its own. */
#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/base/output.h"
#include "common/base/system.h"
#include "nbody/workunit/language.h"

/* By its spelling alone: it is relative, and never climbs. */
static bool stays_below(const char *name)
{
    for (const char *part = name; *part; part += strcspn(part, "/\\"), part += *part != '\0')
        if (strncmp(part, "..", 2) == 0 && strcspn(part, "/\\") == 2)
            return false;
    return name[0] != '/' && name[0] != '\\';
}

/* The folder that holds the script, with a final slash, to be released with free. NULL if the script is no file. */
static char *own_folder(const WorkunitInput *input)
{
    const char *name = input->script->name;
    char *folder = system_file_kind(name) == FILE_REGULAR ? system_real_path(name) : NULL;
    char *slash = folder ? strrchr(folder, '/') : NULL;
    if (slash)
        slash[1] = '\0';
    return folder;
}

static bool is_allowed(const WorkunitInput *input, const char *path)
{
    if (input->sandbox.debug_libraries)
        return true;
    for (size_t i = 0; i < input->parameter_count; i++)
        if (strcmp(input->parameters[i], path) == 0)
            return true;
    char *folder = own_folder(input);
    const bool inside = system_is_within(path, ".") || (folder && system_is_within(path, folder));
    free(folder);
    return inside;
}

static _Noreturn void refuse(lua_State *lua, const char *what, const char *name)
{
    sandbox_raise(lua,
                  "%s: '%.200s' is not a file inside the working folder or the workunit's own; to allow another, give "
                  "its path as a parameter, or use --lua-debug-libraries",
                  what, name);
}

static const WorkunitInput *input_of(lua_State *lua, const char *what)
{
    const WorkunitInput *input = session_of(lua)->input;
    if (!input)
        sandbox_raise(lua, "%s: a potential function cannot use files", what);
    return input;
}

/* Under BOINC the parameters are a stranger's too, and the links in the slot are the client's own. */
static const char *path_on_grid(lua_State *lua, const char *what, const char *name)
{
    const WorkunitInput *input = input_of(lua, what);
    if (!stays_below(name))
        sandbox_raise(lua, "%s: '%.200s' is not the logical name of one of the task's files", what, name);
    Status status = {0};
    const char *path = input->resolve ? input->resolve(input->resolve_context, name, &status) : name;
    session_require(lua, path, what, &status);
    return path;
}

/* The file of that name in the workunit's own folder, or NULL if there is none. */
static const char *beside_script(Session *session, const char *name)
{
    Status status = {0};
    char *folder = own_folder(session->input);
    free(session->path);
    session->path = folder ? path_with_suffix(folder, name, &status) : NULL;
    free(folder);
    return session->path && system_file_kind(session->path) != FILE_MISSING ? session->path : NULL;
}

static const char *find_input(lua_State *lua, const char *what, const char *name)
{
    const WorkunitInput *input = input_of(lua, what);
    if (input->on_grid)
        return path_on_grid(lua, what, name);

    const char *path = name;
    if (stays_below(name) && system_file_kind(name) == FILE_MISSING) {
        path = beside_script(session_of(lua), name);
        if (!path)
            sandbox_raise(lua, "%s: there is no file '%.200s' in the working folder or beside the workunit", what,
                          name);
    }
    if (!is_allowed(input, path))
        refuse(lua, what, name);
    return path;
}

bool body_files_add(BodyFiles *files, const char *name, Text text, Status *status)
{
    struct BodyFile *items =
        array_grow(files->items, &files->capacity, files->count + 1, sizeof *items, "files", status);
    files->items = items ? items : files->items;
    char *copy = items ? path_with_suffix(name, "", status) : NULL;
    if (copy)
        items[files->count++] = (struct BodyFile){.name = copy, .text = text};
    else
        text_free(&text);
    return copy != NULL;
}

static bool add_body_file(BodyFiles *files, const char *name, const char *path, Status *status)
{
    Text text = {0};
    return text_load(&text, path, TEXT_LIMIT_TABLE, status) && body_files_add(files, name, text, status);
}

void body_files_free(BodyFiles *files)
{
    for (size_t i = 0; i < files->count; i++) {
        free(files->items[i].name);
        text_free(&files->items[i].text);
    }
    free(files->items);
    *files = (BodyFiles){0};
}

static const Text *hand_out(struct BodyFile *file)
{
    file->is_read = true;
    return &file->text;
}

const Text *body_file_text(lua_State *lua, const char *what, const char *name)
{
    const WorkunitInput *input = input_of(lua, what);
    BodyFiles *files = input->body_files;
    Session *session = session_of(lua);
    Status status = {0};

    if (!files)
        refuse(lua, what, name);
    for (size_t i = 0; i < files->count; i++)
        if (strcmp(files->items[i].name, name) == 0)
            return hand_out(&files->items[i]);

    const bool lacked_file = session->lacked_file;
    session->lacked_file = true; /* unless none of the following raises */
    const char *path = find_input(lua, what, name);
    session_require(lua,
                    (!input->check_input || input->check_input(input->resolve_context, path, &status)) &&
                        add_body_file(files, name, path, &status),
                    what, &status);
    session->lacked_file = lacked_file;
    return hand_out(&files->items[files->count - 1]);
}

static const char *find_output(lua_State *lua, const char *what, const char *name)
{
    const WorkunitInput *input = input_of(lua, what);
    if (input->on_grid)
        return path_on_grid(lua, what, name);

    const bool no_link = stays_below(name) && system_can_replace(name);
    if (!no_link && !is_allowed(input, name))
        refuse(lua, what, name);
    return name;
}

const char *path_to_write(lua_State *lua, const char *what, const char *name)
{
    const WorkunitInput *input = input_of(lua, what);
    const char *path = find_output(lua, what, name);
    Status status = {0};
    session_require(lua, !input->check_output || input->check_output(input->resolve_context, path, &status), what,
                    &status);
    return path;
}
