/* Building programs, and failing to. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/mock_driver/objects.h"

static bool holds(const char *text, const char *part)
{
    return *part && text && strstr(text, part);
}

static const char unbuildable[] = "#error the mock driver was told to fail\n";

static cl_program program_from_source(cl_context context, cl_uint count, const char **sources, const size_t *lengths,
                                      cl_int *error)
{
    Card *card = card_of(context);
    const size_t size = strlen(sources[0]) + 1;
    char *source = count == 1 && !lengths ? malloc(size) : NULL;
    if (!source)
        return refuse(CL_INVALID_VALUE, error);
    memcpy(source, sources[0], size);
    char *pragma = card->faults.contracts ? strstr(source, "FP_CONTRACT OFF") : NULL;
    if (pragma) {
        pragma[strlen("FP_CONTRACT O")] = 'N';
        pragma[strlen("FP_CONTRACT ON")] = ' ';
    }
    const char *built = holds(source, card->faults.failing_build) ? unbuildable : source;
    cl_program program = card->real->clCreateProgramWithSource(context, 1, &built, NULL, error);
    free(source);
    return adopt(card, program);
}

static cl_program program_from_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                                      const size_t *sizes, const unsigned char **binaries, cl_int *codes, cl_int *error)
{
    Card *card = card_of(context);
    (void)count, (void)devices;
    return card->faults.no_binaries ? refuse(CL_INVALID_BINARY, error)
                                    : adopt(card, card->real->clCreateProgramWithBinary(context, 1, &card->device,
                                                                                        sizes, binaries, codes, error));
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices, const char *flags,
                    void (*notify)(cl_program, void *), void *data)
{
    Card *card = card_of(program);
    (void)count, (void)devices;
    if (holds(flags, card->faults.stalling_build)) {
        fputs("mock driver: this build never ends\n", stderr);
        for (;;)
            pause();
    }
    return holds(flags, card->faults.failing_build)
               ? CL_BUILD_PROGRAM_FAILURE
               : card->real->clBuildProgram(program, 1, &card->device, flags, notify, data);
}

static cl_int build_info(cl_program program, cl_device_id device, cl_program_build_info what, size_t room, void *to,
                         size_t *size_out)
{
    Card *card = card_of(program);
    (void)device;
    return card->real->clGetProgramBuildInfo(program, card->device, what, room, to, size_out);
}

static cl_int create_kernels(cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *count)
{
    Card *card = card_of(program);
    const cl_int code = card->real->clCreateKernelsInProgram(program, room, kernels, count);
    for (cl_uint i = 0; code == CL_SUCCESS && kernels && i < *count; i++)
        adopt(card, kernels[i]);
    return code;
}

static cl_int kernel_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what, size_t room,
                                void *to, size_t *size_out)
{
    Card *card = card_of(kernel);
    (void)device;
    if (what == CL_KERNEL_WORK_GROUP_SIZE && card->faults.kernel_limit)
        return ANSWER(size_t, card->faults.kernel_limit);
    return card->real->clGetKernelWorkGroupInfo(kernel, card->device, what, room, to, size_out);
}

void mock_programs(cl_icd_dispatch *table)
{
    table->clCreateProgramWithSource = program_from_source;
    table->clCreateProgramWithBinary = program_from_binary;
    table->clBuildProgram = build;
    table->clGetProgramBuildInfo = build_info;
    table->clCreateKernelsInProgram = create_kernels;
    table->clGetKernelWorkGroupInfo = kernel_group_info;
}
