/* What the fuzz targets share. Beyond surviving an input, each checks what its parser promises of the result. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <stdio.h>
#include <stdlib.h>

#include "common/text/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define EXPECT(condition) ((condition) ? (void)0 : fuzz_stop(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_stop(const char *condition, const char *file, int line);

/* Passes `accepted` through, after checking that a refusal came with a message. */
bool fuzz_outcome(bool accepted, const Status *status);

/* The input as a parser would get it from a file, or false if it is refused before that. */
bool fuzz_text(Text *text, const uint8_t *data, size_t size);

/* A stream to write to, and what was written; fuzz_read_back closes it. */
FILE *fuzz_stream(void);
Text fuzz_read_back(FILE *stream);

#endif
