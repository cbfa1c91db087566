/* Every kind of field, and a long list of parts, gives the scalar code's bits in each instruction set and in OpenCL. */
#include "common/backend/backend.h"
#include "common/maths/maths.h"
#include "common/maths/random.h"
#include "nbody/field/batch.h"
#include "tests/support/devices.h"
#include "tests/unit/nbody/field_examples.h"

extern const char field_probe_source[];

enum { PLACES = 40 * BATCH_POINTS };

typedef struct {
    Field *field;
    FieldInstant now;
    Vec3 at[PLACES];
    FieldSample found[PLACES];
} Samples;

/* Neighbouring lanes take different branches: far and near, inside a caustic ring, in the plane, not a number. */
static Vec3 awkward_place(Random *random, size_t i)
{
    const Vec3 cube = random_cube_point(random);
    const Vec3 anywhere = vec3_scale(exp(random_between(random, -9.0, 9.0)), cube);
    const Vec3 choices[] = {anywhere,
                            {14.0 + 0.6 * cube.x, cube.y, 0.3 * cube.z},
                            {anywhere.x, anywhere.y, 0.0},
                            {2.7 + 0.4 * cube.x, 0.0, 0.02 * cube.z},
                            {0.0, 0.0, anywhere.z}};
    return i == 7 ? vec3(NAN, 1.0, 1.0) : i == 18 ? vec3(1.0, 1.0, -INFINITY) : choices[i % COUNT_OF(choices)];
}

static bool same_bits(double a, double b)
{
    return double_bits(maths_canonical(a)) == double_bits(maths_canonical(b));
}

static bool same_vector(Vec3 a, Vec3 b)
{
    return same_bits(a.x, b.x) && same_bits(a.y, b.y) && same_bits(a.z, b.z);
}

/* As many bars as may turn, among tabulated disks of which two differ only in their tables. */
static const PartRecipe long_list[] = {
    {FAMILY_HALO, "nfw", {155.0, 22.0}},
    {FAMILY_DISK, "orbitingBar", {5e4, 3.5, 39.0, 0.49}},
    {FAMILY_DISK, "doubleExponential", {2e5, 2.6, 0.3}},
    {FAMILY_DISK, "none", {1.0}},
    {FAMILY_DISK, "orbitingBar", {1e4, 1.0, -70.0, 2.0}},
    {FAMILY_DISK, "doubleExponential", {2e5, 2.6, 0.9}},
    {FAMILY_SPHERICAL, "hernquist", {1.5e5, 0.7}},
    {FAMILY_DISK, "freeman", {4e4, 7.0}},
    {FAMILY_DISK, "orbitingBar", {2e4, 5.0, 11.0, -1.0}},
    {FAMILY_HALO, "plummer", {-1e5, 30.0}},
    {FAMILY_DISK, "sech2Exponential", {3e4, 2.0, 2.5}},
    {FAMILY_DISK, "orbitingBar", {3e4, 2.0, 0.0, 0.1}},
    {FAMILY_HALO, "hernquist", {4e6, 25.0}},
};

/* The examples are each kind alone, and then the long list. */
static void sample_start(Samples *samples, size_t index)
{
    samples->field =
        index < component_kind_count ? field_with(&component_kinds[index]) : field_of(long_list, COUNT_OF(long_list));
    samples->now = field_instant(samples->field, TIME);
    Random random;
    random_start(&random, 5);
    for (size_t i = 0; i < PLACES; i++)
        samples->at[i] = awkward_place(&random, i);
}

static size_t sample_differences(const Samples *samples)
{
    size_t count = 0;
    for (size_t i = 0; i < PLACES; i++)
        count += !same_vector(samples->found[i].acceleration, field_at(samples->field, samples->now, samples->at[i])) ||
                 !same_bits(samples->found[i].density, field_density_at(samples->field, samples->now, samples->at[i]));
    return count;
}

static void a_list_is_the_sum_of_its_parts(void)
{
    static Samples samples;
    sample_start(&samples, component_kind_count);
    for (size_t k = 0; k < COUNT_OF(long_list); k++) {
        Field *part = field_of(&long_list[k], 1);
        const FieldInstant now = field_instant(part, TIME);
        for (size_t i = 0; i < PLACES; i++) {
            FieldSample *sum = &samples.found[i];
            sum->acceleration = vec3_add(sum->acceleration, field_at(part, now, samples.at[i]));
            sum->density += field_density_at(part, now, samples.at[i]);
        }
        field_free(part);
    }
    CU_ASSERT_EQUAL(sample_differences(&samples), 0);
    CHECK_NEAR(samples.field->halo_length, 30.0, 0.0);
    field_free(samples.field);
}

static void sample_in_lanes(Samples *samples, Isa isa)
{
    for (size_t first = 0; first < PLACES; first += BATCH_POINTS) {
        Points at, g;
        double density[BATCH_POINTS];
        for (size_t i = 0; i < BATCH_POINTS; i++)
            points_set(&at, i, samples->at[first + i]);
        LANES_PICK(field_batches, isa)->sample(samples->field, samples->now, &at, BATCH_POINTS, &g, density);
        for (size_t i = 0; i < BATCH_POINTS; i++)
            samples->found[first + i] = field_sample_of(points_get(&g, i), density[i]);
    }
}

static void instruction_sets_agree(void)
{
    static Samples samples;
    for (size_t i = 0; i <= component_kind_count; i++) {
        sample_start(&samples, i);
        for (Isa isa = ISA_SCALAR; isa < ISA_COUNT; isa++)
            if (isa_available(isa)) {
                sample_in_lanes(&samples, isa);
                CU_ASSERT_EQUAL(sample_differences(&samples), 0);
            }
        field_free(samples.field);
    }
}

static DeviceBuffer *buffer_holding(Device *device, const char *name, const void *bytes, size_t size)
{
    Status status = {0};
    DeviceBuffer *buffer = device_buffer_new(device, name, size, 1, &status);
    REQUIRE_OK(buffer && device_write(buffer, 0, size, bytes, &status), &status);
    return buffer;
}

static void sample_on_device(Samples *samples, Device *device, DeviceKernel *kernel)
{
    Status status = {0};
    const Field *field = samples->field;
    DeviceBuffer *model = buffer_holding(device, "model", &field->model, sizeof field->model);
    DeviceBuffer *tables = buffer_holding(device, "tables", field->tables, field->table_count * sizeof(double));
    DeviceBuffer *at = buffer_holding(device, "places", samples->at, sizeof samples->at);
    DeviceBuffer *found = buffer_holding(device, "samples", samples->found, sizeof samples->found);
    REQUIRE_OK(DEVICE_LAUNCH(kernel, PLACES, 0, &status, ARG_IN(model), ARG_IN(tables), ARG_VALUE(samples->now),
                             ARG_IN(at), ARG_OUT(found), ARG_UINT(PLACES)),
               &status);
    REQUIRE_OK(device_read(found, 0, sizeof samples->found, samples->found, &status), &status);
    device_buffer_free(model);
    device_buffer_free(tables);
    device_buffer_free(at);
    device_buffer_free(found);
}

static void opencl_agrees(void)
{
    static Samples samples;
    Status status = {0};
    BackendOptions options = backend_default_options();
    options.kind = BACKEND_OPENCL;
    Backend *backend = backend_open(&options, &status);
    REQUIRE_OK(backend, &status);
    Device *device = test_device(backend);
    const ProgramRecipe recipe = {.name = "field probe", .source = field_probe_source, .group_size = 64};
    DeviceProgram *program = device_program(device, &recipe, &status);
    DeviceKernel *kernel = program ? device_kernel(program, "field_probe", &status) : NULL;
    REQUIRE_OK(kernel, &status);
    for (size_t i = 0; i <= component_kind_count; i++) {
        sample_start(&samples, i);
        sample_on_device(&samples, device, kernel);
        CU_ASSERT_EQUAL(sample_differences(&samples), 0);
        field_free(samples.field);
    }
    backend_close(backend);
}

/* The disks' tables are made with the widest instruction set, and must not depend on which that is. */
static void gaussian_sums_have_the_same_bits_everywhere(void)
{
    enum { TERMS = 40, COUNT = 203, PADDED = 208 };
    Gaussian terms[TERMS];
    double x[PADDED], want[2][PADDED], got[2][PADDED];
    for (int i = 0; i < TERMS; i++)
        terms[i] = (Gaussian){exp(-0.5 * i), exp(0.7 * i - 9.0)};
    for (int i = 0; i < PADDED; i++)
        x[i] = exp(0.1 * i - 14.0);
    field_batches_scalar.sum_gaussians(terms, TERMS, x, COUNT, want[0], want[1]);
    for (Isa isa = ISA_SCALAR; isa < ISA_COUNT; isa++) {
        if (!isa_available(isa))
            continue;
        LANES_PICK(field_batches, isa)->sum_gaussians(terms, TERMS, x, COUNT, got[0], got[1]);
        for (int i = 0; i < COUNT; i++)
            CU_ASSERT(same_bits(got[0][i], want[0][i]) && same_bits(got[1][i], want[1][i]));
    }
}

SUITE(TEST(a_list_is_the_sum_of_its_parts), TEST(instruction_sets_agree), TEST(opencl_agrees),
      TEST(gaussian_sums_have_the_same_bits_everywhere))
