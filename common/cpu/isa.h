/* Instruction sets, chosen at run time. A file NAME.lanes.c is compiled once for each, with kernels/real.h set to
 * match, and exports one table of functions as LANES_NAME(table). Its header says LANES_DECLARE(Type, table), and
 * callers take LANES_PICK(table, isa). */
#ifndef COMMON_CPU_ISA_H
#define COMMON_CPU_ISA_H

#include <stdbool.h>

typedef enum { ISA_SCALAR, ISA_AVX2, ISA_AVX512, ISA_NEON, ISA_COUNT } Isa;

const char *isa_name(Isa isa);
bool isa_available(Isa isa);
Isa isa_widest(void);

/* False on an x86-64 processor without FMA, where fma is exact but slow: see common/maths/fused.h. */
bool isa_has_fma(void);

#define LANES_DECLARE(Type, name) extern const Type name##_scalar, name##_avx2, name##_avx512, name##_neon

#if defined(__x86_64__)
#define LANES_PICK(name, isa) ((isa) == ISA_AVX512 ? &name##_avx512 : (isa) == ISA_AVX2 ? &name##_avx2 : &name##_scalar)
#elif defined(__aarch64__)
#define LANES_PICK(name, isa) ((isa) == ISA_NEON ? &name##_neon : &name##_scalar)
#else
#define LANES_PICK(name, isa) ((void)(isa), &name##_scalar)
#endif

#endif
