/* Whose meaning a workunit has, where the stock client's versions disagree. docs/users/versions.md lists the points. */
#ifndef NBODY_RULES_H
#define NBODY_RULES_H

#include "common/maths/digest.h"

/* The values are the minor versions, so later rules compare greater. */
typedef enum {
    RULES_UNSTATED = 0, /* compares as the oldest */
    RULES_1_93 = 93,
    RULES_1_95 = 95,
    RULES_1_96 = 96,
    RULES_1_97 = 97,
    RULES_NEWEST = RULES_1_97,
} Rules;

/* For a version 1.`minor` that is not after the newest. 1.95 is the last client that takes a workunit of 1.94. */
static inline Rules rules_of_version(long minor)
{
    return minor <= RULES_1_93 ? RULES_1_93 : minor <= RULES_1_95 ? RULES_1_95 : (Rules)minor;
}

/* The oldest rules leave a digest as it was before there were others. */
static inline void rules_digest(Digest *digest, Rules rules)
{
    if (rules > RULES_1_93)
        digest_integer(digest, rules);
}

#endif
