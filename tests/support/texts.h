/* For tests of what reads and writes text. */
#ifndef TESTS_SUPPORT_TEXTS_H
#define TESTS_SUPPORT_TEXTS_H

#include <stdio.h>

#include "common/maths/random.h"
#include "common/text/text.h"
#include "tests/support/suite.h"

/* Both are named "in". text_of_stream reads back what was written to a tmpfile, and closes it. */
Text text_of_string(const char *string);
Text text_of_stream(FILE *file);

/* Passes when the status's message has that part, and prints the message otherwise. */
#define CHECK_MESSAGE(status, part) texts_check_message(status, part, __FILE__, __LINE__)
void texts_check_message(const Status *status, const char *part, const char *file, unsigned line);

bool same_bits(double a, double b);

uint32_t draw_below(Random *random, uint32_t end);
double draw_any_double(Random *random); /* finite, of any sign and size */

#endif
