"""Small stripes with known streams, and how to compare a fit with them."""
import math

from programs import SEPARATION, run, tags

CPU = ["--backend", "simd", "--nthreads", 1]
BACKGROUND = [0.997, 0.57]
# Each crosses the stripe at a slant. Along it, mu and r would be degenerate; square to it, the axis has two peaks.
STREAMS = [[-1.0, 208, 22, 1.2, 1.5, 3.5], [-1.0, 158, 20, 2.1, 1.4, 1.2], [-1.2, 185, 7, 0.7, 2.6, 1.5]]
RANGES = [(0.9, 1), (0.25, 1.5), (-8, 4), (135, 235), (1, 100), (-3.2, 3.2), (-3.2, 3.2), (0.1, 25)]
SCRIPT = """
wedge, convolve = 17, 24
background = {epsilon = %r, q = %r}
streams = {%s}
area = {{r_min = 16, r_max = 22.5, r_steps = 48, mu_min = 135, mu_max = 235, mu_steps = 80,
         nu_min = -1.25, nu_max = 1.25, nu_steps = 4}%s}
"""


def model(streams):
    return BACKGROUND + sum(streams, [])


def ranges(streams):
    return RANGES[:2] + RANGES[2:] * len(streams)


def vary(streams, only=None):
    return [f"--vary={i}={low}:{high}" for i, (low, high) in enumerate(ranges(streams), 1) if not only or i in only]


def given(values):
    return ["-np", len(values), "-p", *values]


def make_stripe(folder, streams, stars, seed=1, flags=("-f",), cuts=""):
    """Writes a model and stars drawn from it, and returns the arguments that score them."""
    tables = ("{epsilon = %r, mu = %r, r = %r, theta = %r, phi = %r, sigma = %r}" % tuple(s) for s in streams)
    (folder / "model.lua").write_text(SCRIPT % (*BACKGROUND, ", ".join(tables), cuts))
    arguments = [*flags, "-a", folder / "model.lua", "-s", folder / "stars.txt"]
    run(SEPARATION, *arguments, *CPU, "--seed", seed, "--mock-stars", stars, "stars.txt", cwd=folder)
    return arguments


def numbers(done, tag):
    return [float(word) for word in tags(done.stderr)[tag].split()]


def log_rows(path):
    """The rows of a fit's log, as dictionaries."""
    names, *rows = [line.split() for line in path.read_text().splitlines() if not line.startswith("#")]
    return [dict(zip(names, map(float, row), strict=True)) for row in rows]


def stream_pulls(found, errors, truth):
    """Deviations in standard errors, for whichever way of writing the axis is nearest."""
    def turned(angle, period):
        return (angle + period / 2) % period - period / 2

    options = []
    for theta, phi in (found[3], found[4]), (-found[3], found[4] + math.pi):
        change = [a - b for a, b in zip(found, truth)]
        change[3:5] = turned(theta - truth[3], math.pi), turned(phi - truth[4], 2 * math.pi)
        options.append([d / error for d, error in zip(change, errors)])
    return min(options, key=lambda option: math.hypot(*option))


def pulls(done, streams):
    """The same for a whole fit, whose streams may come in any order."""
    found, errors = numbers(done, "fit_parameters"), numbers(done, "fit_errors")
    result = [(found[i] - BACKGROUND[i]) / errors[i] for i in range(2)]
    left = list(range(2, len(found), 6))
    for truth in streams:
        first = min(left, key=lambda i: abs(found[i + 1] - truth[1]))
        left.remove(first)
        result += stream_pulls(found[first:first + 6], errors[first:first + 6], truth)
    return result
