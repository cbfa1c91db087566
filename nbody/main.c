#include "nbody/run/options.h"
#include "nbody/run/program.h"

int main(int argc, char **argv)
{
    NbodyOptions options = nbody_default_options();
    return driver_main(&nbody_program, &options, argc, argv);
}
