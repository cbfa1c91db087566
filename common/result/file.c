#include "common/result/file.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/base/output.h"
#include "common/text/lines.h"
#include "common/text/number.h"

enum { RESULT_FORMAT = 1 };

/* JSON has no infinities or NaNs, so those are strings. */
static json_t *number_to_json(double value)
{
    return isfinite(value) ? json_real(value) : json_string(number_format(value).text);
}

static json_t *tag_to_json(const Tag *tag)
{
    if (tag->count == 1 && tag->style != TAG_LIST && tag->style != TAG_EXACT)
        return number_to_json(tag->values[0]);
    json_t *list = json_array();
    for (size_t i = 0; i < tag->count; i++)
        if (json_array_append_new(list, number_to_json(tag->values[i])) != 0) {
            json_decref(list);
            return NULL;
        }
    return list;
}

static json_t *result_to_json(const Result *result)
{
    json_t *scores = json_object(), *milestones = json_object();
    bool ok = true;

    for (size_t i = 0; i < result->tag_count && ok; i++)
        if (result->tags[i].style != TAG_COUNT)
            ok = json_object_set_new(scores, result->tags[i].name, tag_to_json(&result->tags[i])) == 0;
    for (size_t i = 0; i < result->milestone_count && ok; i++) {
        const Milestone *milestone = &result->milestones[i];
        ok = json_object_set_new(milestones, milestone->label, json_string(digest_format(milestone->state).text)) == 0;
    }
    /* clang-format off */
    json_t *root = !ok ? NULL : json_pack("{si ss ss si so* so* ss ss sO sO so* s{sf sf sf}}",
        "format", RESULT_FORMAT,
        "program", result->program,
        "version", result->version,
        "physics_revision", (int)result->physics_revision,
        "resumed_from_revision", result->resumed_from_revision ? json_integer(result->resumed_from_revision) : NULL,
        "seed", result->has_seed ? json_integer(result->seed) : NULL,
        "input_digest", digest_format(result->inputs).text,
        "state_digest", digest_format(result->state).text,
        "scores", scores,
        "milestones", milestones,
        "backend", json_string(result->backend), /* left out if a driver's name for a device is not UTF-8 */
        "timings",
            "setup_seconds", result->setup_seconds,
            "run_seconds", result->run_seconds,
            "cpu_seconds", result->cpu_seconds);
    /* clang-format on */
    json_decref(scores);
    json_decref(milestones);
    return root;
}

bool result_write(const Result *result, const char *path, Status *status)
{
    json_t *root = result_to_json(result);
    char *text = root ? json_dumps(root, JSON_INDENT(2) | JSON_ENSURE_ASCII) : NULL;
    Output output;

    bool ok = text ? output_open(&output, path, status) : fail_with(status, ERROR_HOST, "no memory to write %s", path);
    if (ok) {
        fprintf(output.file, "%s\n", text);
        ok = output_close(&output, status);
    }
    free(text);
    json_decref(root);
    return ok;
}

static bool number_from_json(const json_t *json, double *value)
{
    *value = json_number_value(json);
    return json_is_number(json) || (json_is_string(json) && number_parse(span_of(json_string_value(json)), value));
}

static bool read_score(Result *out, const char *name, const json_t *json, Status *status)
{
    const bool list = json_is_array(json);
    const size_t count = list ? json_array_size(json) : 1;
    double *values = array_new(count, sizeof *values, "scores", status);
    bool ok = values != NULL;

    for (size_t i = 0; i < count && ok; i++)
        ok = number_from_json(list ? json_array_get(json, i) : json, &values[i]) ||
             fail(status, "the score %s is not a number", name);
    ok = ok && result_add_tag(out, name, list ? TAG_LIST : TAG_TIGHT, values, count, status);
    free(values);
    return ok;
}

static bool read_digest(const char *name, const char *text, Digest *digest, Status *status)
{
    return (text && digest_parse(text, digest)) || fail(status, "%s is not 16 hexadecimal digits", name);
}

static bool result_from_json(Result *out, json_t *root, Status *status)
{
    const char *program, *version, *inputs, *state, *backend = "", *name;
    json_t *scores, *milestones, *value;
    json_int_t seed = -1;
    json_error_t error;
    int format, revision, first_revision = 0;

    if (json_unpack(root, "{si}", "format", &format) == 0 && format != RESULT_FORMAT)
        return fail(status, "its format is %d, and this release reads %d", format, RESULT_FORMAT);
    if (json_unpack_ex(root, &error, 0, "{si ss ss si s?i s?I ss ss so so s?s}", "format", &format, "program", &program,
                       "version", &version, "physics_revision", &revision, "resumed_from_revision", &first_revision,
                       "seed", &seed, "input_digest", &inputs, "state_digest", &state, "scores", &scores, "milestones",
                       &milestones, "backend", &backend) != 0)
        return fail(status, "not a result file: %s", error.text);
    if (!json_is_object(scores) || !json_is_object(milestones))
        return fail(status, "not a result file: scores and milestones must be objects");

    snprintf(out->program, sizeof out->program, "%s", program);
    snprintf(out->version, sizeof out->version, "%s", version);
    snprintf(out->backend, sizeof out->backend, "%s", backend);
    out->physics_revision = (unsigned)revision;
    out->resumed_from_revision = (unsigned)first_revision;
    out->has_seed = seed >= 0;
    out->seed = (uint32_t)seed;
    json_object_foreach (scores, name, value)
        if (!read_score(out, name, value, status))
            return false;
    json_object_foreach (milestones, name, value) {
        Digest digest;
        if (!read_digest(name, json_string_value(value), &digest, status) ||
            !result_add_milestone(out, name, digest, status))
            return false;
    }
    return read_digest("input_digest", inputs, &out->inputs, status) &&
           read_digest("state_digest", state, &out->state, status);
}

/* A log holds other tags too: BOINC's, the run's time, the size of a bundle. */
static bool names_a_score(const char *name)
{
    static const char *const starts[] = {"search_likelihood", "background_", "stream_", "fit_", "ensemble_"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncmp(name, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

/* The words from `at` to the next '<', as JSON. */
static json_t *words_to_json(const char *at)
{
    json_t *list = json_array();
    for (at += strspn(at, " \t\n"); *at != '<'; at += strspn(at, " \t\n")) {
        const size_t length = strcspn(at, " \t\n<");
        json_array_append_new(list, json_stringn_nocheck(at, length));
        at += length;
    }
    return list;
}

/* Of a tag that is repeated, as in the log of a task that was started again, the last counts. */
static bool result_from_tags(Result *out, const char *text, Status *status)
{
    json_t *scores = json_object(), *value;
    const char *name;
    bool ok = true;

    for (const char *at = strchr(text, '<'), *close; at && (close = strchr(at + 1, '<')) != NULL; at = close) {
        char tag[sizeof out->tags->name] = "";
        const size_t length = strcspn(at + 1, "<>");
        if (length >= sizeof tag || at[1 + length] != '>')
            continue;
        memcpy(tag, at + 1, length);
        if (names_a_score(tag) && close[1] == '/' && strncmp(close + 2, at + 1, length + 1) == 0)
            json_object_set_new(scores, tag, words_to_json(at + length + 2));
    }
    out->scores_only = true;
    json_object_foreach (scores, name, value)
        ok = ok && read_score(out, name, value, status);
    json_decref(scores);
    return ok && (out->tag_count > 0 || fail(status, "it is neither a result file nor a log with result tags"));
}

/* A server's web page shows the log with its angle brackets escaped. In a bare log such text could be a workunit's. */
static bool result_from_log(Result *out, const Text *text, Status *status)
{
    if (!strstr(text->data, "<pre"))
        return result_from_tags(out, text->data, status);
    char *plain = array_new(text->size + 1, 1, "bytes of a log", status), *end = plain;
    if (!plain)
        return false;
    for (const char *at = text->data; *at; at++) {
        const bool opens = strncmp(at, "&lt;", 4) == 0, closes = strncmp(at, "&gt;", 4) == 0;
        *end++ = (char)(opens ? '<' : closes ? '>' : *at);
        at += opens || closes ? 3 : 0;
    }
    const bool ok = result_from_tags(out, plain, status);
    free(plain);
    return ok;
}

/* The JSON alone, with comments and any title made blank so that lines keep their numbers. */
static json_t *load_json(const Text *text, json_error_t *error)
{
    char *copy = malloc(text->size);
    if (!copy) {
        *error = (json_error_t){.text = "no memory to read it"};
        return NULL;
    }
    memcpy(copy, text->data, text->size);
    bool started = false;
    for (Lines lines = lines_of(text); lines_next_any(&lines);) {
        Span comment;
        started |= *lines.line.start == '{';
        if (!started || lines_comment(&lines, &comment))
            memset(copy + (lines.whole.start - text->data), ' ', span_length(lines.whole));
    }
    json_t *root = json_loadb(copy, text->size, JSON_REJECT_DUPLICATES, error);
    free(copy);
    return root;
}

bool result_parse(Result *out, const Text *text, Status *status)
{
    *out = (Result){0};
    if (text->data[strspn(text->data, " \t\n")] != '{' && !strstr(text->data, "\"state_digest\""))
        return result_from_log(out, text, status) || fail_within(status, "%s", text->name);

    json_error_t error;
    json_t *root = load_json(text, &error);
    if (!root)
        return fail(status, "%s:%d: not a result file: %s", text->name, error.line, error.text);
    const bool ok = result_from_json(out, root, status) || fail_within(status, "%s", text->name);
    json_decref(root);
    return ok;
}

bool result_load(Result *out, const char *path, Status *status)
{
    Text text = {0};
    *out = (Result){0};
    const bool ok = text_load(&text, path, TEXT_LIMIT_SMALL, status) && result_parse(out, &text, status);
    text_free(&text);
    return ok;
}
