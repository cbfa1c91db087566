/* Scores a workunit against a histogram, and reads a column of the final bodies.
 *
 *     cc score.c $(pkg-config --cflags --libs halostream) -o score
 *     ./score orphan.lua orphan.hist 0.3 1 0.2 0.2 12 0.2 500
 */
#include <halostream.h>
#include <stdio.h>
#include <stdlib.h>

static void show(void *user, int is_warning, const char *text)
{
    (void)user;
    fprintf(stderr, "%s%s\n", is_warning ? "warning: " : "", text);
}

int main(int argc, char **argv)
{
    enum { MOST_PARAMETERS = 16, SEED = 1 };
    const char *const options[] = {"--gravity=fast", "--stepping=adaptive", NULL};
    double point[MOST_PARAMETERS];
    size_t count = 0;
    hs_model *model = NULL;
    hs_result *result = NULL;
    hs_array score, z;

    if (argc < 3 || argc > 3 + MOST_PARAMETERS) {
        fprintf(stderr, "usage: score WORKUNIT HISTOGRAM [PARAMETER ...]\n");
        return 1;
    }
    for (int i = 3; i < argc; i++)
        point[count++] = strtod(argv[i], NULL);

    const hs_input workunit = {.name = argv[1]}, data = {.name = argv[2]};
    const int ok =
        hs_open_nbody(&model, &workunit, &data, NULL, 0, options, &(hs_callbacks){.message = show}) == HS_OK &&
        hs_run(model, point, count, SEED, &result) == HS_OK;
    if (ok && hs_find_array(result, "tags", "search_likelihood", &score) && hs_find_array(result, "bodies", "z", &z))
        printf("score %.15f; the first of %zu bodies ends at z = %g %s\n", score.values[0], z.count, z.values[0],
               z.unit);
    else
        fprintf(stderr, "error: %s\n", hs_last_error());
    hs_result_free(result);
    hs_close(model);
    return !ok;
}
