#include "tests/support/devices.h"

#include "tests/support/suite.h"

static bool keep(void *kept, Device *device, Status *status)
{
    (void)status;
    *(Device **)kept = device;
    return true;
}

Device *test_device(Backend *backend)
{
    Status status = {0};
    Device *device = NULL;
    REQUIRE_OK(backend_start(backend, &(BackendJob){0}, keep, (void *)&device, &status) && device, &status);
    return device;
}
