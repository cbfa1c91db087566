#include "tests/mock_driver/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void refuse(const char *word)
{
    fprintf(stderr, "mock driver: unknown setting %s\n", word);
    abort();
}

static bool read_trait(MockGpu *gpu, const char *text)
{
    if (strcmp(text, "sound") == 0)
        return gpu->is_sound = true;
    return sscanf(text, "units=%u", &gpu->units) == 1 || sscanf(text, "bus=%u", &gpu->bus) == 1 ||
           sscanf(text, "amd-bus=%u", &gpu->amd_bus) == 1 || sscanf(text, "nv-bus=%u", &gpu->nv_bus) == 1 ||
           sscanf(text, "speed=%lf/%lf", &gpu->gigaflops, &gpu->ratio) == 2 ||
           sscanf(text, "name=%63[^+]", gpu->name) == 1 || sscanf(text, "driver=%63[^+]", gpu->driver) == 1;
}

static void read_gpu(MockGpu *gpu, const char *text, size_t platform, size_t index)
{
    char trait[128];
    int length = 0;
    *gpu = (MockGpu){.has_doubles = *text != '!', .units = 1, .driver = "Mock"};
    snprintf(gpu->name, sizeof gpu->name, "Mock GPU %zu.%zu", platform, index);
    text += !gpu->has_doubles;
    if (sscanf(text, "%63[^+,;]%n", gpu->vendor, &length) != 1)
        refuse(text);
    for (text += length; sscanf(text, "+%127[^+,;]%n", trait, &length) == 1; text += length)
        if (!read_trait(gpu, trait))
            refuse(trait);
}

static void read_devices(MockSettings *settings, const char *text)
{
    for (size_t platform = 0; platform < MOCK_MAX; text++) {
        const size_t length = strcspn(text, ",;"), index = settings->gpu_counts[platform];
        if (length > 0 && index < MOCK_MAX) {
            read_gpu(&settings->gpus[platform][index], text, platform, index);
            settings->gpu_counts[platform]++;
        }
        settings->platform_count = platform + 1;
        text += length;
        if (*text == '\0')
            return;
        platform += *text == ';';
    }
}

static bool read_fault(MockSettings *settings, const char *text)
{
    MockFaults *s = &settings->faults;
    if (strcmp(text, "trace") == 0)
        return settings->traces = true;
    if (strcmp(text, "context") == 0)
        return s->no_context = true;
    if (strcmp(text, "binary") == 0)
        return s->no_binaries = true;
    if (strcmp(text, "contraction") == 0)
        return s->contracts = true;
    if (strcmp(text, "rounding") == 0)
        return settings->changes_rounding = true;
    if (sscanf(text, "lost-quietly:%zu", &s->lost_at) == 1)
        return s->lost_quietly = true;
    return sscanf(text, "memory:%zu", &s->memory) == 1 || sscanf(text, "kernel-limit:%zu", &s->kernel_limit) == 1 ||
           sscanf(text, "allocation:%zu", &s->failing_buffer) == 1 || sscanf(text, "lost:%zu", &s->lost_at) == 1 ||
           sscanf(text, "hang:%zu", &s->hang_at) == 1 || sscanf(text, "build:%63s", s->failing_build) == 1 ||
           sscanf(text, "stall:%63s", s->stalling_build) == 1 ||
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
        if (!read_fault(settings, fault))
            refuse(fault);
}
