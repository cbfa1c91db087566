#include "common/lua/spelling.h"

#include <ctype.h>

#include "common/array.h"

enum { LONGEST = 40 }; /* what follows is not compared */

static size_t bounded_length(const char *text)
{
    size_t length = 0;
    while (length < LONGEST && text[length])
        length++;
    return length;
}

static bool alike(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Letters added, dropped, changed or swapped with a neighbour (Damerau 1964). */
static size_t edit_distance(const char *a, const char *b)
{
    const size_t rows = bounded_length(a), columns = bounded_length(b);
    size_t cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const size_t gap = size_min(cost[i - 1][j], cost[i][j - 1]) + 1;
            cost[i][j] = size_min(gap, cost[i - 1][j - 1] + !alike(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1]))
                cost[i][j] = size_min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

void spelling_consider(Spelling *spelling, const char *name)
{
    const size_t distance = edit_distance(spelling->word, name);
    if (!spelling->nearest || distance < spelling->distance) {
        spelling->nearest = name;
        spelling->distance = distance;
    }
}
