#include "separation/run/program.h"

int main(int argc, char **argv)
{
    const Program program = separation_program();
    Options options = options_defaults();
    return driver_main(&program, &options, argc, argv);
}
