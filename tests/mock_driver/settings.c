#include "tests/mock_driver/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void read_devices(MockSettings *settings, const char *text)
{
    for (size_t platform = 0; platform < MOCK_MAX; text++) {
        const size_t length = strcspn(text, ",;"), mark = *text == '!';
        if (length > 0 && settings->gpu_counts[platform] < MOCK_MAX) {
            MockGpu *gpu = &settings->gpus[platform][settings->gpu_counts[platform]++];
            gpu->has_doubles = !mark;
            snprintf(gpu->vendor, sizeof gpu->vendor, "%.*s", (int)(length - mark), text + mark);
        }
        settings->platform_count = platform + 1;
        text += length;
        if (*text == '\0')
            return;
        platform += *text == ';';
    }
}

static bool read_fault(MockSettings *s, const char *text)
{
    if (strcmp(text, "context") == 0)
        return s->no_context = true;
    if (strcmp(text, "binary") == 0)
        return s->no_binaries = true;
    if (strcmp(text, "contraction") == 0)
        return s->contracts = true;
    if (strcmp(text, "rounding") == 0)
        return s->changes_rounding = true;
    if (sscanf(text, "lost-quietly:%zu", &s->lost_at) == 1)
        return s->lost_quietly = true;
    return sscanf(text, "memory:%zu", &s->memory) == 1 || sscanf(text, "kernel-limit:%zu", &s->kernel_limit) == 1 ||
           sscanf(text, "allocation:%zu", &s->failing_buffer) == 1 || sscanf(text, "lost:%zu", &s->lost_at) == 1 ||
           sscanf(text, "hang:%zu", &s->hang_at) == 1 || sscanf(text, "build:%63s", s->failing_build) == 1 ||
           sscanf(text, "bit:%63[^:]:%zu:%zu:%zu:%zu", s->bit.kernel, &s->bit.argument, &s->bit.byte, &s->bit.stride,
                  &s->bit.launch) == 5;
}

void mock_settings_read(MockSettings *settings)
{
    const char *devices = getenv("MOCK_CL_DEVICES"), *faults = getenv("MOCK_CL_FAULT");
    char fault[128];
    settings->oclgrind = getenv("MOCK_CL_OCLGRIND");
    read_devices(settings, devices ? devices : "Mock Vendor");
    for (int length = 0; faults && sscanf(faults, "%127s%n", fault, &length) == 1; faults += length)
        if (!read_fault(settings, fault)) {
            fprintf(stderr, "mock driver: unknown fault %s\n", fault);
            abort();
        }
}
