/* What the mock driver pretends, from the environment.
 *
 * MOCK_CL_DEVICES  Platforms, separated by ';', each a list of vendors with ','. Every vendor makes one GPU, called
 *                  "Mock GPU PLATFORM.DEVICE"; a '!' before it takes away doubles. The default is one GPU. Any of
 *                  these may follow a vendor:
 *     +sound                it has none of the faults
 *     +units=N              it reports that many compute units, in place of 1
 *     +speed=GFLOPS/RATIO   the speed kernels seem to run that fast in floats, and RATIO times slower in doubles
 *     +bus=N                it is on that PCI bus, by cl_khr_pci_bus_info; +amd-bus and +nv-bus use the makers' ways
 *     +name=TEXT            its name
 *     +driver=TEXT          its platform's name, in place of "Mock"
 * MOCK_CL_OCLGRIND The path of Oclgrind's driver, to wrap in place of PoCL.
 * MOCK_CL_FAULT    Any of these, with spaces between:
 *     memory:BYTES          the devices report that much memory
 *     kernel-limit:ITEMS    kernels report that work-group limit
 *     trace                 no fault: it names on stderr each GPU that a context is made for
 *     context               no context can be made
 *     allocation:N          from the Nth buffer on, none can be made
 *     build:TEXT            a build fails if its source or flags hold TEXT
 *     stall:TEXT            a build whose flags hold TEXT says so on stderr, and never ends
 *     binary                cached programs are refused
 *     contraction           the compiler ignores FP_CONTRACT OFF
 *     lost:N                from the Nth launch on, every command is refused
 *     lost-quietly:N        likewise, but launches are accepted and the failure shows only in events and reads
 *     hang:N                from the Nth launch on, nothing ends, and a call that would wait for ever aborts
 *     rounding              loading the driver changes the calling thread's rounding
 *     bit:KERNEL:ARGUMENT:BYTE:STRIDE:N
 *                           from that kernel's Nth launch on, the lowest bit of that byte of that buffer (both counted
 *                           from 0) is flipped afterwards, and of every STRIDEth byte from there unless STRIDE is 0 */
#ifndef TESTS_MOCK_DRIVER_SETTINGS_H
#define TESTS_MOCK_DRIVER_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>

enum { MOCK_MAX = 8 };

/* Zero, or empty, for one that is off. */
typedef struct {
    size_t memory, kernel_limit, failing_buffer, lost_at, hang_at;
    bool no_context, no_binaries, contracts, lost_quietly;
    char failing_build[64], stalling_build[64];
    struct {
        char kernel[64];
        size_t argument, byte, stride, launch;
    } bit;
} MockFaults;

typedef struct {
    char vendor[64], name[64], driver[64];
    bool has_doubles, is_sound;
    unsigned units, bus, amd_bus, nv_bus;
    double gigaflops, ratio; /* 0 for the real speed */
} MockGpu;

typedef struct {
    const char *oclgrind;
    size_t platform_count, gpu_counts[MOCK_MAX];
    MockGpu gpus[MOCK_MAX][MOCK_MAX];
    MockFaults faults;
    bool changes_rounding, traces;
} MockSettings;

/* Aborts on a word that it does not know, so that a misspelt test cannot pass. */
void mock_settings_read(MockSettings *settings);

#endif
