#include "common/fit/shelf.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "common/base/system.h"
#include "common/checkpoint/container.h"
#include "common/cpu/threads.h"

/* A whole checkpoint, padded to whole words. Every machine that we run on is little-endian. */
typedef struct {
    uint64_t *words;
    size_t size; /* in bytes */
} State;

struct Shelf {
    Monitor *monitor;
    History rows; /* each has its progress in place of a score */
    State *states;
    size_t capacity;
};

static size_t words_in(State state)
{
    return pieces_of(state.size, sizeof(uint64_t));
}

/* Without `bytes`, it is left to be filled. */
static bool state_new(State *state, const void *bytes, size_t size, Status *status)
{
    state->size = size;
    state->words = array_new(words_in(*state), sizeof(uint64_t), "words of a run in flight", status);
    if (state->words && bytes)
        memcpy(state->words, bytes, size);
    return state->words != NULL;
}

Shelf *shelf_new(size_t width, Status *status)
{
    Shelf *shelf = array_new(1, sizeof *shelf, "runs in flight", status);
    if (!shelf)
        return NULL;
    *shelf = (Shelf){.monitor = monitor_new(), .rows.width = width};
    if (shelf->monitor)
        return shelf;
    status_set(status, ERROR_HOST, "no memory for runs in flight");
    free(shelf);
    return NULL;
}

void shelf_free(Shelf *shelf)
{
    if (!shelf)
        return;
    for (size_t i = 0; i < shelf->rows.count; i++)
        free(shelf->states[i].words);
    history_free(&shelf->rows);
    monitor_free(shelf->monitor);
    free(shelf->states);
    free(shelf);
}

/* These two are called inside the monitor. */
static void remove_row(Shelf *shelf, const double *row)
{
    const size_t index = history_find(&shelf->rows, 0, row);
    if (index == shelf->rows.count)
        return;
    free(shelf->states[index].words);
    history_remove(&shelf->rows, index);
    shelf->states[index] = shelf->states[shelf->rows.count];
}

/* It takes the state over, even if it fails. */
static bool add_row(Shelf *shelf, const double *row, double progress, State state, Status *status)
{
    History *rows = &shelf->rows;
    State *states =
        array_grow(shelf->states, &shelf->capacity, rows->count + 1, sizeof *states, "runs in flight", status);
    if (states)
        shelf->states = states;
    if (!states || !history_add(rows, row, status)) {
        free(state.words);
        return false;
    }
    rows->rows[(rows->count - 1) * rows->width + ROW_SCORE] = progress;
    states[rows->count - 1] = state;
    return true;
}

static bool save_state(const Evaluator *evaluator, State *state, Status *status)
{
    char *bytes = NULL;
    size_t size = 0;
    FILE *stream = system_memory_stream(&bytes, &size);
    if (!stream)
        return fail_with(status, ERROR_HOST, "no memory to save a run in flight");
    Checkpoint *writer = checkpoint_writer(stream, &(CheckpointLabel){.program = "run in flight"}, status);
    bool ok = writer && evaluator->save(evaluator->self, writer, status) && checkpoint_end_writing(writer, status);
    checkpoint_free(writer);
    ok = (fclose(stream) == 0 || !ok || fail_with(status, ERROR_HOST, "no memory to save a run in flight")) && ok &&
         state_new(state, bytes, size, status);
    free(bytes);
    return ok;
}

bool shelf_put(Shelf *shelf, const double *row, const Evaluator *evaluator, Status *status)
{
    State state;
    if (!save_state(evaluator, &state, status))
        return false;
    monitor_enter(shelf->monitor);
    remove_row(shelf, row);
    const bool ok = add_row(shelf, row, evaluator->progress(evaluator->self), state, status);
    monitor_leave(shelf->monitor);
    return ok;
}

void shelf_drop(Shelf *shelf, const double *row)
{
    monitor_enter(shelf->monitor);
    remove_row(shelf, row);
    monitor_leave(shelf->monitor);
}

bool shelf_begin(Shelf *shelf, const double *row, const Evaluator *evaluator, Status *status)
{
    const uint32_t seed = (uint32_t)row[ROW_SEED];
    State copy = {0};

    monitor_enter(shelf->monitor);
    const size_t index = history_find(&shelf->rows, 0, row);
    bool ok =
        index == shelf->rows.count || state_new(&copy, shelf->states[index].words, shelf->states[index].size, status);
    monitor_leave(shelf->monitor);
    if (copy.words) {
        CheckpointLabel label;
        const bool is_sound = checkpoint_examine(copy.words, copy.size, &label) == CHECKPOINT_SOUND;
        Checkpoint *saved = is_sound ? checkpoint_reader(copy.words, copy.size, status) : NULL;
        ok = saved && evaluator->begin(evaluator->self, row + ROW_VALUES, seed, saved, status);
        const bool is_useless = !is_sound || (saved && !checkpoint_ok(saved, &(Status){0}));
        checkpoint_free(saved);
        free(copy.words);
        if (!is_useless && (ok || status->kind != ERROR_POINT))
            return ok;
        *status = (Status){0};
        ok = true;
    }
    return ok && evaluator->begin(evaluator->self, row + ROW_VALUES, seed, NULL, status);
}

double shelf_progress(Shelf *shelf)
{
    double sum = 0;
    monitor_enter(shelf->monitor);
    for (size_t i = 0; i < shelf->rows.count; i++)
        sum += fmin(fmax(history_row(&shelf->rows, i)[ROW_SCORE], 0), 1);
    monitor_leave(shelf->monitor);
    return sum;
}

static bool transfer_state(State *state, Checkpoint *checkpoint, Status *status)
{
    checkpoint_size(checkpoint, "its bytes", &state->size, SIZE_MAX / 2);
    if (!checkpoint_ok(checkpoint, status) || (!state->words && !state_new(state, NULL, state->size, status)))
        return false;
    checkpoint_integers(checkpoint, "its checkpoint", state->words, words_in(*state));
    return checkpoint_ok(checkpoint, status);
}

static bool transfer(Shelf *shelf, Checkpoint *checkpoint, Status *status)
{
    const bool reads = checkpoint_is_reading(checkpoint);
    History rows = reads ? (History){.width = shelf->rows.width} : shelf->rows;

    if (!checkpoint_has(checkpoint, "runs in flight", rows.count > 0))
        return true;
    bool ok = history_checkpoint(&rows, "runs in flight", "their requests", checkpoint, status);
    for (size_t i = 0; ok && i < rows.count; i++) {
        const double *row = history_row(&rows, i);
        ok = (!reads || add_row(shelf, row, row[ROW_SCORE], (State){0}, status)) &&
             transfer_state(&shelf->states[i], checkpoint, status);
    }
    if (reads)
        history_free(&rows);
    return ok;
}

bool shelf_checkpoint(Shelf *shelf, Checkpoint *checkpoint, Status *status)
{
    monitor_enter(shelf->monitor);
    const bool ok = transfer(shelf, checkpoint, status);
    monitor_leave(shelf->monitor);
    return ok;
}
