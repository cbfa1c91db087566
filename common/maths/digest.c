#include "common/maths/digest.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/maths/maths.h"

/* SplitMix64's output function (Steele, Lea & Flood 2014). It is one to one, so a change in a single word always
 * changes the digest. */
void digest_integer(Digest *digest, uint64_t value)
{
    uint64_t z = (digest->value ^ value) + 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    digest->value = z ^ (z >> 31);
}

void digest_double(Digest *digest, double value)
{
    const double canonical = maths_canonical(value);
    uint64_t bits;
    memcpy(&bits, &canonical, sizeof bits);
    digest_integer(digest, bits);
}

void digest_doubles(Digest *digest, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        digest_double(digest, values[i]);
}

void digest_bytes(Digest *digest, const void *bytes, size_t size)
{
    const unsigned char *byte = bytes;
    digest_integer(digest, size);
    for (size_t first = 0; first < size; first += 8) {
        uint64_t word = 0;
        for (size_t i = 0; i < 8 && first + i < size; i++)
            word |= (uint64_t)byte[first + i] << (8 * i);
        digest_integer(digest, word);
    }
}

void digest_string(Digest *digest, const char *text)
{
    if (text)
        digest_bytes(digest, text, strlen(text));
    else
        digest_integer(digest, UINT64_MAX);
}

DigestText digest_format(Digest digest)
{
    DigestText out;
    snprintf(out.text, sizeof out.text, "%016" PRIx64, digest.value);
    return out;
}

bool digest_parse(const char *text, Digest *digest)
{
    if (strspn(text, "0123456789abcdef") != 16 || text[16] != '\0')
        return false;
    digest->value = strtoull(text, NULL, 16);
    return true;
}
