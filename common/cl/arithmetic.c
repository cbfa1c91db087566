/* The check that every device passes before any engine sees it. */
#include "kernels/common/arithmetic.h"

#include <float.h>
#include <stdlib.h>

#include "common/base/array.h"
#include "common/cl/internal.h"
#include "common/maths/digest.h"

extern const char common_arithmetic_source[];

enum { ARITHMETIC_GROUP = 64, CASES_AT_BUILD = 1024 };

static const char *const operation_names[OPERATIONS] = {
    [OPERATION_SUM] = "a + b",
    [OPERATION_PRODUCT] = "b * c",
    [OPERATION_QUOTIENT] = "a / b",
    [OPERATION_ROOT] = "sqrt(|a|)",
    [OPERATION_OVER_ROOT] = "1 / sqrt(|b|)",
    [OPERATION_OVER_CONSTANT] = "a / 3",
    [OPERATION_FUSED] = "fma(a, b, c)",
    [OPERATION_UNFUSED] = "a * b + c",
    [OPERATION_ORDERED] = "(a + c) - c",
    [OPERATION_FLOOR] = "floor(a)",
    [OPERATION_CONVERSION] = "the bits of a, converted",
    [OPERATION_EXP] = "exp(a)",
    [OPERATION_LOG] = "log(|b|)",
};

/* Any sign and digits, with an exponent field from `lowest` to `highest`. */
static double scattered(Digest *state, uint64_t lowest, uint64_t highest)
{
    const uint64_t exponent_field = UINT64_C(0x7ff) << 52;
    digest_integer(state, 1);
    const uint64_t exponent = lowest + (state->value >> 32) % (highest - lowest + 1);
    digest_integer(state, 2);
    return double_from_bits((state->value & ~exponent_field) | exponent << 52);
}

static Operands operands_of_case(size_t number)
{
    static const double edges[] = {0.0, -0.0, 1.0, -1.0 - DBL_EPSILON, DBL_TRUE_MIN, -DBL_MIN, DBL_MAX, INFINITY};
    enum { EDGES = COUNT_OF(edges), ONE = 1023 };
    if (number < (size_t)EDGES * EDGES)
        return (Operands){edges[number % EDGES], edges[number / EDGES], edges[(number + number / EDGES) % EDGES]};

    /* Ordinary numbers, those whose product all but cancels c, denormal ones, and any at all. */
    static const uint64_t ranges[][2] = {{ONE - 8, ONE + 9}, {ONE - 8, ONE + 9}, {0, 2}, {0, 2 * ONE}};
    const size_t family = number % COUNT_OF(ranges);
    Digest state = {0};
    Operands x;
    digest_integer(&state, number);
    x.a = scattered(&state, ranges[family][0], ranges[family][1]);
    x.b = scattered(&state, ranges[family == 2 ? 0 : family][0], ranges[family == 2 ? 0 : family][1]);
    x.c = family == 1 ? -(x.a * x.b) : scattered(&state, ranges[family][0], ranges[family][1]);
    return x;
}

/* IEEE 754 leaves the bits of a NaN open. */
static bool agree(const Operands *operands, const double *results, size_t cases, Status *status)
{
    for (size_t i = 0; i < cases; i++, results += OPERATIONS) {
        const Operands x = operands[i];
        double expected[OPERATIONS];
        operate(x, expected);
        for (int k = 0; k < OPERATIONS; k++)
            if (double_bits(results[k]) != double_bits(expected[k]) && !(isnan(results[k]) && isnan(expected[k])))
                return fail(status,
                            "wrong answer in the arithmetic check: %s is %a, not %a, for a = %a, b = %a, c = %a",
                            operation_names[k], results[k], expected[k], x.a, x.b, x.c);
    }
    return true;
}

static bool run_cases(DeviceProgram *program, size_t cases, Status *status)
{
    Device *device = program->device;
    DeviceBuffer *in = NULL, *out = NULL;
    DeviceKernel *kernel = device_kernel(program, "arithmetic", status);
    Operands *operands = array_new(cases, sizeof *operands, "operands", status);
    double *results = array_new(cases * OPERATIONS, sizeof *results, "results", status);
    for (size_t i = 0; operands && i < cases; i++)
        operands[i] = operands_of_case(i);
    const bool ok = kernel && operands && results &&
                    (in = device_buffer_new(device, "check operands", cases, sizeof *operands, status)) &&
                    (out = device_buffer_new(device, "check results", cases * OPERATIONS, sizeof *results, status)) &&
                    device_write(in, 0, in->size, operands, status) &&
                    DEVICE_LAUNCH(kernel, cases, 0, status, ARG_IN(in), ARG_OUT(out), ARG_UINT(cases)) &&
                    device_read(out, 0, out->size, results, status) && agree(operands, results, cases, status);
    device_buffer_free(in);
    device_buffer_free(out);
    free(operands);
    free(results);
    return ok;
}

static bool check_build(void *context, DeviceProgram *program, Status *status)
{
    (void)context;
    return run_cases(program, CASES_AT_BUILD, status);
}

static DeviceProgram *checked_program(Device *device, Status *status)
{
    const ProgramRecipe recipe = {
        .name = "arithmetic", .source = common_arithmetic_source, .group_size = ARITHMETIC_GROUP, .check = check_build};
    return device_program(device, &recipe, status);
}

bool device_check_arithmetic(Device *device, bool thoroughly, Status *status)
{
    enum { THOROUGH_CASES = 100000 };
    DeviceProgram *program = checked_program(device, status);
    return program && (!thoroughly || run_cases(program, THOROUGH_CASES, status));
}

static bool measure(Device *device, const char *name, double *operations_per_second, Status *status)
{
    enum { ITEMS_PER_UNIT = 1024, FIRST_ROUNDS = 16, LAST_ROUNDS = 1 << 16 };
    const double long_enough = 0.001;
    const size_t items = size_max(device->info.compute_units, 1) * ITEMS_PER_UNIT;
    DeviceProgram *program = checked_program(device, status);
    DeviceKernel *kernel = program ? device_kernel(program, name, status) : NULL;
    DeviceBuffer *results = kernel ? device_buffer_new(device, "speed results", items, sizeof(double), status) : NULL;
    bool ok = results != NULL;
    device->checking = true;
    for (uint32_t rounds = FIRST_ROUNDS; ok && rounds <= LAST_ROUNDS; rounds *= 4) {
        ok = DEVICE_LAUNCH(kernel, items, 0, status, ARG_OUT(results), ARG_UINT(rounds)) &&
             device_finish(device, status);
        *operations_per_second = 2.0 * (double)SPEED_CHAINS * rounds * (double)items / fmax(kernel->last_seconds, 1e-6);
        if (kernel->last_seconds > long_enough)
            break;
    }
    device->checking = false;
    device_buffer_free(results);
    return ok;
}

bool device_measure_speed(Device *device, DeviceSpeed *speed, Status *status)
{
    return measure(device, "speed", &speed->doubles, status) &&
           measure(device, "single_speed", &speed->singles, status);
}
