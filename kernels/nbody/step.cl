/* Every kernel of a step. The host defines GROUP_SIZE, and THREE_LENGTHS and WITH_OMEGA as 0 or 1. */
#include "kernels/nbody/device/move.cl"

#include "kernels/nbody/device/sort.cl"

#include "kernels/nbody/device/build.cl"

#include "kernels/nbody/device/pull.cl"

#include "kernels/nbody/device/fast.cl"

#include "kernels/nbody/device/swarm.cl"
