"""Halostream's N-body and separation models, and searches over them, with the bits of its two programs.

    model = halostream.NBody("orphan.lua", data="orphan.hist", gravity="fast")
    model.score([4, 1, 0.2, 0.2, 12, 0.2], seed=1).total

docs/users/python.md is the manual.
"""
from ._errors import Error, HalostreamWarning, HostError, InputError, PointError, WorkerError
from ._fit import fit
from ._library import EXAMPLES, VERSION
from ._models import Model, NBody, Stripe
from ._points import Parameter
from ._results import Fit, Run, Score

__version__ = VERSION
__all__ = ["EXAMPLES", "Error", "Fit", "HalostreamWarning", "HostError", "InputError", "Model", "NBody",
           "Parameter", "PointError", "Run", "Score", "Stripe", "WorkerError", "fit"]

# Tracebacks and pickles then have the public names, which do not change.
for _item in Error, Fit, HalostreamWarning, HostError, InputError, Model, NBody, Parameter, PointError, Run, Score, \
        Stripe, WorkerError:
    _item.__module__ = __name__
