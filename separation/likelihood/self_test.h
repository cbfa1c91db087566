/* Small workunits whose scores are known to the bit. */
#ifndef SEPARATION_LIKELIHOOD_SELF_TEST_H
#define SEPARATION_LIKELIHOOD_SELF_TEST_H

#include "common/backend/backend.h"

bool separation_self_test(Backend *backend, Status *status);

#endif
