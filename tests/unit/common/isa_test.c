/* Other tests pass over an instruction set that the processor lacks. This one reports it, once for them all. */
#include <stdio.h>

#include "common/cpu/isa.h"
#include "tests/support/suite.h"

static const Isa compiled[] = {
    ISA_SCALAR,
#if defined(__x86_64__)
    ISA_AVX2,
    ISA_AVX512,
#elif defined(__aarch64__)
    ISA_NEON,
#endif
};

static void the_widest_is_the_last_that_the_processor_has(void)
{
    Isa widest = ISA_COUNT;
    for (size_t i = 0; i < sizeof compiled / sizeof *compiled; i++)
        if (isa_available(compiled[i]))
            widest = compiled[i];
        else
            printf("\nskipped: this processor has no %s\n", isa_name(compiled[i]));
    CU_ASSERT_EQUAL(isa_widest(), widest);
}

SUITE(TEST(the_widest_is_the_last_that_the_processor_has))
