/* The device of a back end that was opened as BACKEND_OPENCL. The test ends if there is none. */
#ifndef TESTS_SUPPORT_DEVICES_H
#define TESTS_SUPPORT_DEVICES_H

#include "common/backend/backend.h"

Device *test_device(Backend *backend);

#endif
