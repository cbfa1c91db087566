#include "common/cpu/isa.h"

const char *isa_name(Isa isa)
{
    static const char *const names[ISA_COUNT] = {"scalar", "avx2", "avx512", "neon"};
    return names[isa];
}

bool isa_has_fma(void)
{
#if defined(__x86_64__)
    return __builtin_cpu_supports("fma");
#else
    return true;
#endif
}

bool isa_available(Isa isa)
{
    switch (isa) {
#if defined(__x86_64__)
    case ISA_AVX2:
        return __builtin_cpu_supports("avx2") && isa_has_fma();
    case ISA_AVX512:
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512vl");
#elif defined(__aarch64__)
    case ISA_NEON:
        return true;
#endif
    default:
        return isa == ISA_SCALAR;
    }
}

Isa isa_widest(void)
{
    int isa = ISA_COUNT - 1;
    while (!isa_available((Isa)isa))
        isa--;
    return (Isa)isa;
}
