/* Every kernel of a step. The host defines GROUP_SIZE. */
#include "kernels/nbody/device/move.cl"

#include "kernels/nbody/device/sort.cl"

#include "kernels/nbody/device/build.cl"

#include "kernels/nbody/device/pull.cl"

#include "kernels/nbody/device/fast.cl"
