/* The OpenCL layer, on whichever device --backend opencl would take. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/backend/backend.h"
#include "tests/support/devices.h"
#include "tests/support/suite.h"

static const char source[] =
    "typedef struct { uint scale, shift, unused[3]; } Line;\n"
    "__kernel void line(__global uint *out, Line line, uint count)\n"
    "{ uint i = get_global_id(0); if (i < count) out[i] = line.scale * i + line.shift + OFFSET; }\n"
    "__kernel void bump(__global uint *x, uint count) { uint i = get_global_id(0); if (i < count) x[i]++; }\n";

static const ProgramRecipe recipe = {.name = "test", .source = source, .defines = "-DOFFSET=7", .group_size = 64};

enum { COUNT = 1000 };

typedef struct {
    Backend *backend;
    Device *device;
    DeviceProgram *program;
    DeviceBuffer *numbers;
    Status status;
} Bench;

static void bench_open(Bench *bench, BackendOptions options)
{
    Status *status = &bench->status;
    options.kind = BACKEND_OPENCL;
    options.device.cache_folder = "";
    REQUIRE_OK(bench->backend = backend_open(&options, status), status);
    bench->device = test_device(bench->backend);
    REQUIRE_OK(bench->program = device_program(bench->device, &recipe, status), status);
    REQUIRE_OK(bench->numbers = device_buffer_new(bench->device, "numbers", COUNT, sizeof(uint32_t), status), status);
    REQUIRE_OK(device_fill(bench->numbers, 0, COUNT * sizeof(uint32_t), 0, status), status);
}

static void bench_close(Bench *bench)
{
    device_buffer_free(bench->numbers);
    backend_close(bench->backend);
}

static DeviceKernel *kernel(Bench *bench, const char *name)
{
    DeviceKernel *found = device_kernel(bench->program, name, &bench->status);
    REQUIRE_OK(found, &bench->status);
    return found;
}

static bool is_line(const uint32_t *numbers, uint32_t scale, uint32_t shift)
{
    for (uint32_t i = 0; i < COUNT; i++)
        if (numbers[i] != scale * i + shift)
            return false;
    return true;
}

static bool holds_line(Bench *bench, uint32_t scale, uint32_t shift)
{
    uint32_t numbers[COUNT];
    REQUIRE_OK(device_read(bench->numbers, 0, sizeof numbers, numbers, &bench->status), &bench->status);
    return is_line(numbers, scale, shift);
}

static uint64_t launches_of(const Bench *bench, const char *name)
{
    return profile_row(backend_profile(bench->backend), PROFILE_KERNEL, name)->calls;
}

#define CHECK_FAILS(call, text) CU_ASSERT(!(call) && strstr(status->message, text) != NULL)

static void arguments_reach_the_kernel_each_time_they_change(void)
{
    Bench bench = {0};
    Status *status = &bench.status;
    bench_open(&bench, backend_default_options());
    CU_ASSERT(device_program(bench.device, &recipe, status) == bench.program);
    for (uint32_t scale = 1; scale <= 3; scale++) {
        const struct {
            uint32_t scale, shift, unused[3];
        } line = {scale, 5, {0}};
        device_buffer_free(bench.numbers); /* the next one may well get the same address */
        REQUIRE_OK(bench.numbers = device_buffer_new(bench.device, "numbers", COUNT, 4, status), status);
        REQUIRE_OK(DEVICE_LAUNCH(kernel(&bench, "line"), COUNT, 0, status, ARG_OUT(bench.numbers), ARG_VALUE(line),
                                 ARG_UINT(COUNT)),
                   status);
        CU_ASSERT(holds_line(&bench, scale, 5 + 7));
    }
    bench_close(&bench);
}

static void errors_name_what_went_wrong(void)
{
    Bench bench = {0};
    Status *status = &bench.status;
    char bytes[8] = {0};
    const ProgramRecipe broken = {.name = "broken", .source = "__kernel void f(void) { no_such_name = 1; }"};
    bench_open(&bench, backend_default_options());
    DeviceKernel *bump = kernel(&bench, "bump");

    CHECK_FAILS(device_kernel(bench.program, "absent", status), "the program test has no kernel absent");
    CHECK_FAILS(DEVICE_LAUNCH(bump, 1, 0, status, ARG_OUT(bench.numbers)), "bump takes 2 arguments, not 1");
    CHECK_FAILS(DEVICE_LAUNCH(bump, 1, 0, status, ARG_OUT(bench.numbers), ARG_VALUE((double){1})),
                "argument 2: clSetKernelArg failed for bump: CL_INVALID_ARG_SIZE (-51)");
    CHECK_FAILS(device_write(bench.numbers, 4 * COUNT - 4, 8, bytes, status), "outside the buffer numbers");
    CHECK_FAILS(device_read(bench.numbers, SIZE_MAX, 8, bytes, status), "outside the buffer numbers");
    CHECK_FAILS(device_buffer_new(bench.device, "vast", SIZE_MAX / 4, 8, status), "the buffer vast: ");
    CHECK_FAILS(device_program(bench.device, &broken, status), "clBuildProgram failed for broken");
    CU_ASSERT(strstr(status->message, "no_such_name") != NULL);
    bench_close(&bench);
}

static bool refuse(void *context, DeviceProgram *program, Status *status)
{
    *(size_t *)context = device_program_group_size(program);
    return fail(status, "refused");
}

static void a_check_sees_the_limited_group_size_and_can_refuse(void)
{
    Bench bench = {0};
    Status *status = &bench.status;
    BackendOptions options = backend_default_options();
    options.device.group_limit = 100;
    bench_open(&bench, options);

    size_t seen = 0;
    ProgramRecipe checked = recipe;
    checked.group_size = 0;
    checked.check = refuse;
    checked.check_context = &seen;
    CHECK_FAILS(device_program(bench.device, &checked, status), "refused");
    CU_ASSERT_EQUAL(seen, 64);
    bench_close(&bench);
}

static void slices_cover_every_item_once(void)
{
    for (int responsive = 0; responsive <= 1; responsive++) {
        Bench bench = {0};
        Status *status = &bench.status;
        BackendOptions options = backend_default_options();
        options.device.politeness.target_frequency = 1e12;
        options.device.politeness.non_responsive = !responsive;
        bench_open(&bench, options);
        const size_t items = 64 * 64 * device_info(bench.device)->compute_units + COUNT;
        REQUIRE_OK(
            DEVICE_LAUNCH_SLICED(kernel(&bench, "bump"), items, 0, status, ARG_IN_OUT(bench.numbers), ARG_UINT(COUNT)),
            status);
        CU_ASSERT(holds_line(&bench, 0, 1));
        CU_ASSERT_EQUAL(launches_of(&bench, "bump") > 1, responsive);
        bench_close(&bench);
    }
}

static void run_paced_steps(BackendOptions options)
{
    enum { STEPS = 600, STEP_READ = 100 };
    Bench bench = {0};
    Status *status = &bench.status;
    bench_open(&bench, options);
    DeviceTicket *ticket = device_ticket_new(bench.device, "staging", 4 * COUNT, status);
    REQUIRE_OK(ticket, status);
    for (int step = 1; step <= STEPS; step++) {
        REQUIRE_OK(DEVICE_LAUNCH(kernel(&bench, "bump"), COUNT, 0, status, ARG_IN_OUT(bench.numbers), ARG_UINT(COUNT)),
                   status);
        for (size_t half = 0; step == STEP_READ && half <= 2 * COUNT; half += 2 * COUNT)
            REQUIRE_OK(device_read_later(ticket, half, bench.numbers, half, 2 * COUNT, status), status);
        REQUIRE_OK(device_pace(bench.device, status), status);
    }
    const uint32_t *early = device_ticket_wait(ticket, status);
    REQUIRE_OK(early, status);
    CU_ASSERT(is_line(early, 0, STEP_READ));
    CU_ASSERT(holds_line(&bench, 0, STEPS));

    Profile *profile = backend_profile(bench.backend);
    const ProfileRow *bump = profile_row(profile, PROFILE_KERNEL, "bump");
    CU_ASSERT_EQUAL(bump->calls, STEPS);
    CU_ASSERT_EQUAL(bump->timed_calls == STEPS, options.device.time_every_launch);
    CU_ASSERT_EQUAL(profile_row(profile, PROFILE_BUFFER, "numbers")->peak_bytes, 4 * COUNT);
    const bool rested = profile_row(profile, PROFILE_PHASE, "rest for --gpu-duty")->calls > 0;
    CU_ASSERT_EQUAL(rested, options.device.politeness.duty_percent > 0);
    device_ticket_free(ticket);
    bench_close(&bench);
}

static void steps_keep_their_order_however_the_host_waits(void)
{
    BackendOptions options = backend_default_options();
    for (int mode = POLLING_AUTOMATIC; mode <= 1; mode++) {
        options.device.politeness.polling_mode = mode;
        options.device.politeness.duty_percent = mode == POLLING_BLOCK ? 60 : 0;
        options.device.time_every_launch = mode == POLLING_SLEEP_THEN_BLOCK;
        run_paced_steps(options);
    }
}

static void debug_checks_report_unwritten_and_leaked_buffers(void)
{
    Bench bench = {0};
    Status *status = &bench.status;
    BackendOptions options = backend_default_options();
    options.device.debug_checks = true;
    bench_open(&bench, options);
    DeviceBuffer *blank = device_buffer_new(bench.device, "blank", COUNT, sizeof(uint32_t), status);
    REQUIRE_OK(blank && device_ticket_new(bench.device, "forgotten", 8, status), status);
    DeviceKernel *bump = kernel(&bench, "bump");

    FILE *log = tmpfile();
    const int real_stderr = dup(STDERR_FILENO);
    REQUIRE(log && real_stderr >= 0 && dup2(fileno(log), STDERR_FILENO) >= 0);
    CU_ASSERT(DEVICE_LAUNCH(bump, COUNT, 0, status, ARG_IN_OUT(bench.numbers), ARG_UINT(COUNT)));
    CU_ASSERT(DEVICE_LAUNCH(bump, COUNT, 0, status, ARG_IN_OUT(blank), ARG_UINT(COUNT)));
    bench_close(&bench);
    dup2(real_stderr, STDERR_FILENO);
    close(real_stderr);

    char text[512] = "";
    CU_ASSERT(fseek(log, 0, SEEK_SET) == 0 && fread(text, 1, sizeof text - 1, log) > 0);
    CU_ASSERT_STRING_EQUAL(text, "warning: bump reads the buffer blank, which nothing has written\n"
                                 "warning: the ticket forgotten (8 bytes) was never freed\n"
                                 "warning: the buffer blank (4000 bytes) was never freed\n");
    fclose(log);
}

SUITE(TEST(debug_checks_report_unwritten_and_leaked_buffers), TEST(arguments_reach_the_kernel_each_time_they_change),
      TEST(errors_name_what_went_wrong), TEST(a_check_sees_the_limited_group_size_and_can_refuse),
      TEST(slices_cover_every_item_once), TEST(steps_keep_their_order_however_the_host_waits))
