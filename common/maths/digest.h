/* A 64-bit fingerprint of inputs or of a state, the same on every machine. It exposes accidents, not forgeries.
 * Start one as `Digest digest = {0}`. It depends on how the data is cut into calls. */
#ifndef COMMON_MATHS_DIGEST_H
#define COMMON_MATHS_DIGEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t value;
} Digest;

void digest_integer(Digest *digest, uint64_t value);
void digest_double(Digest *digest, double value); /* all NaNs count as one */
void digest_doubles(Digest *digest, const double *values, size_t count);
void digest_bytes(Digest *digest, const void *bytes, size_t size);
void digest_string(Digest *digest, const char *text); /* NULL differs from "" */

typedef struct {
    char text[17];
} DigestText;

/* 16 hexadecimal digits. */
DigestText digest_format(Digest digest);
bool digest_parse(const char *text, Digest *digest);

#endif
