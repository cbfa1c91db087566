#include "common/grid/grid.h"
#include "tests/support/suite.h"

static const char preferences[] = "<gpu_target_frequency> 30.5 </gpu_target_frequency>\n"
                                  "<gpu_wait_factor>0.5</gpu_wait_factor>\n<gpu_non_responsive>0</gpu_non_responsive>\n"
                                  "<gpu_process_priority>1</gpu_process_priority>\n<no_gpu_checkpoint/>\n";
static const ClientTask cpu_task = {3.9, 0, "", -1, -1, "project", ""};
static const ClientTask gpu_task = {0.5, 1, "NVIDIA", 2, 3, "project", preferences};

static void a_cpu_task_keeps_to_its_budget(void)
{
    SharedOptions options = shared_defaults();
    grid_apply_task(&cpu_task, &options);
    CU_ASSERT_EQUAL(options.backend.threads, 3);
    CU_ASSERT(options.backend.cpu_only && !options.backend.choice.assigned);
}

static void a_gpu_task_takes_its_device_and_the_preferences(void)
{
    SharedOptions options = shared_defaults();
    const Politeness *politeness = &options.backend.device.politeness;
    const DeviceChoice *choice = &options.backend.choice;

    grid_apply_task(&gpu_task, &options);
    CU_ASSERT(options.backend.threads == 1 && !options.backend.cpu_only);
    CU_ASSERT(choice->assigned && choice->assigned_index == 2 && choice->assigned_number == 3);
    CU_ASSERT_STRING_EQUAL(choice->assigned_vendor, "NVIDIA");
    CU_ASSERT(politeness->target_frequency == 30.5 && politeness->wait_factor == 0.5 && !politeness->non_responsive);
    CU_ASSERT(options.priority == 1 && options.no_gpu_checkpoints);
}

static void flags_win(void)
{
    SharedOptions options = shared_defaults();
    options.backend.threads = 7;
    options.backend.device.politeness.target_frequency = 100;
    options.priority = 0;
    grid_apply_task(&gpu_task, &options);
    CU_ASSERT(options.backend.threads == 7 && options.priority == 0);
    CU_ASSERT(options.backend.device.politeness.target_frequency == 100);
}

SUITE(TEST(a_cpu_task_keeps_to_its_budget), TEST(a_gpu_task_takes_its_device_and_the_preferences), TEST(flags_win))
