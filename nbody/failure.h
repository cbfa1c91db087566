/* milkyway_nbody's exit statuses, which are the stock client's. */
#ifndef NBODY_FAILURE_H
#define NBODY_FAILURE_H

enum {
    NBODY_EXIT_USAGE = 1,
    NBODY_EXIT_TREE = 3,
    NBODY_EXIT_INCEST = 4,
    NBODY_EXIT_OUTPUT = 5,
    NBODY_EXIT_CHECKPOINT = 6,
    NBODY_EXIT_OPENCL = 7,
    NBODY_EXIT_NO_OUTPUT = 12,
    NBODY_EXIT_WORKUNIT = 13,
    NBODY_EXIT_LUA_POTENTIAL = 14,
    NBODY_EXIT_HISTOGRAM = 15,
};

#endif
