#include "common/maths/random.h"

/* The library may have been built for SSE2, whose loads need more alignment than its header asks of us. */
#define VECTOR_ALIGNED _Alignas(16)

uint32_t random_seed_of(double number)
{
    return isfinite(number) ? (uint32_t)(int64_t)fmod(trunc(number), 0x1p32) : 0;
}

void random_start(Random *random, uint32_t seed)
{
    VECTOR_ALIGNED dsfmt_t state = {0};
    dsfmt_init_gen_rand(&state, seed);
    random->state = state;
}

double random_one_to_two(Random *random)
{
    if (random->state.idx >= DSFMT_N64) {
        VECTOR_ALIGNED dsfmt_t state = random->state;
        dsfmt_gen_rand_all(&state);
        state.idx = 0;
        random->state = state;
    }
    const int index = random->state.idx++;
    return random->state.status[index / 2].d[index % 2];
}

double random_close_open(Random *random)
{
    return random_one_to_two(random) - 1.0;
}

double random_open_close(Random *random)
{
    return 2.0 - random_one_to_two(random);
}

double random_open_open(Random *random)
{
    return double_from_bits(double_bits(random_one_to_two(random)) | 1) - 1.0;
}

double random_between(Random *random, double low, double high)
{
    return low + (high - low) * random_open_open(random);
}

Vec3 random_cube_point(Random *random)
{
    Vec3 point;
    point.x = random_between(random, -1.0, 1.0);
    point.y = random_between(random, -1.0, 1.0);
    point.z = random_between(random, -1.0, 1.0);
    return point;
}

Vec3 random_direction(Random *random)
{
    for (;;) {
        const Vec3 point = random_cube_point(random);
        const double square = vec3_dot(point, point);
        if (square <= 1.0)
            return vec3_scale(1.0 / sqrt(square), point);
    }
}
