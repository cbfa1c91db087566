/* Threads that score batches of points, each with an evaluator and a fork of the back end to itself. */
#ifndef COMMON_FIT_CREW_H
#define COMMON_FIT_CREW_H

#include "common/fit/shelf.h"

typedef struct Crew Crew;

/* The `jobs` workers share the back end's threads. NULL on failure. */
Crew *crew_new(const EvaluatorMaker *maker, Backend *backend, Shelf *shelf, size_t jobs, Status *status);

/* Abandons any work in flight. */
void crew_free(Crew *crew);

/* Whether it is what crew_new would make now. */
bool crew_suits(const Crew *crew, const Backend *backend, size_t jobs);

/* Sets an idle crew to work. It takes the rows in order, and they must last until it is idle again. */
bool crew_start(Crew *crew, const History *rows, Status *status);
bool crew_is_idle(const Crew *crew); /* every answer has been collected */

typedef struct {
    const double *row; /* NULL for no answer */
    double score;
    double *cells; /* the evaluator's, if it has any; they last until the crew starts again */
} CrewAnswer;

/* Takes an answer, waiting up to that long for one. Once there are none left, it fails if a worker has, and the crew
 * is then fit only to be freed. */
bool crew_collect(Crew *crew, double seconds, CrewAnswer *answer, Status *status);

/* Has the workers put their runs on the shelf, and carry on: those that have gone unsaved for `age` seconds. It waits
 * up to `patience` seconds for that. */
void crew_shelve(Crew *crew, double age, double patience);

/* In evaluations: the finished parts of those in flight. */
double crew_progress(const Crew *crew);

#endif
