"""What the package raises and warns of."""


class Error(Exception):
    """Any failure that Halostream reports."""


class InputError(Error, ValueError):
    """An argument, an option or a file is wrong."""


class PointError(Error, ValueError):
    """These parameters give no answer, though others may."""


class HostError(Error):
    """Memory, threads or files gave out, or an OpenCL device that was asked for has failed."""


class WorkerError(Error):
    """An executor cannot finish a search: a task keeps failing, or a worker would give other results."""


class HalostreamWarning(UserWarning):
    """What the programs would print as a warning."""
