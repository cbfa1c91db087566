"""Fits find what mock stars were drawn from, and their errors are the right size."""
import os
import statistics
import subprocess

import pytest

from fits import CPU, STREAMS, given, make_stripe, model, numbers, pulls, ranges, vary
from programs import BUILD, PUBLIC_DATA, ROOT, SEPARATION, needs_public_data, run, thorough

STARS_19 = PUBLIC_DATA / "separation" / "stars-19.txt"


def nudged(streams):
    """Each parameter is off by 2 % of its range."""
    return [value + (-1) ** (i + 1) * 0.02 * (high - low)
            for i, (value, (low, high)) in enumerate(zip(model(streams), ranges(streams)))]


def centres(streams):
    return [(low + high) / 2 for low, high in ranges(streams)]


@pytest.mark.parametrize("method, start", [("local", nudged), pytest.param("global", centres, marks=thorough)])
def test_three_streams_are_recovered_within_four_errors(tmp_path, method, start):
    stripe = make_stripe(tmp_path, STREAMS, 20000)
    done = run(SEPARATION, *stripe, *CPU, "--fit", method, "--seed", 1, *vary(STREAMS), *given(start(STREAMS)),
               cwd=tmp_path, timeout=900)
    deviations = pulls(done, STREAMS)
    print("largest deviation:", max(map(abs, deviations)))
    assert all(abs(pull) < 4 for pull in deviations), deviations


def test_errors_have_the_right_size_over_twenty_mocks(tmp_path):
    streams, table = STREAMS[1:2], []
    for seed in range(1, 21):
        stripe = make_stripe(tmp_path, streams, 10000, seed)
        table.append(pulls(run(SEPARATION, *stripe, *CPU, "--fit", "local", *vary(streams), cwd=tmp_path), streams))
    sizes = [statistics.fmean(pull * pull for pull in column) ** 0.5 for column in zip(*table)]
    overall = statistics.fmean(size * size for size in sizes) ** 0.5
    print("root mean square deviations:", sizes, overall)
    # The root mean square of 20 normal deviates has a scatter of 0.16.
    assert all(0.5 < size < 1.6 for size in sizes), sizes
    assert 0.8 < overall < 1.2


def test_a_global_fit_finds_a_stream_from_the_bounds_round_a_cut(tmp_path):
    streams = STREAMS[1:2]
    cut = (", {r_min = 16, r_max = 22.5, r_steps = 48, mu_min = 200, mu_max = 220, mu_steps = 16,"
           " nu_min = 0, nu_max = 1.25, nu_steps = 2}")
    stripe = make_stripe(tmp_path, streams, 8000, cuts=cut)
    fit = [*stripe, "--fit", "global", "--seed", 5, *vary(streams), *given(centres(streams))]
    done = run(SEPARATION, *CPU, *fit, cwd=tmp_path)
    assert all(abs(pull) < 4 for pull in pulls(done, streams))
    truth = run(SEPARATION, *CPU, *stripe, cwd=tmp_path)
    assert numbers(done, "search_likelihood") > numbers(truth, "search_likelihood")


def test_the_broken_power_law_is_fitted_despite_its_jump(tmp_path):
    streams = STREAMS[1:2]
    stripe = make_stripe(tmp_path, streams, 8000, flags=["-y"])
    script = tmp_path / "model.lua"
    script.write_text(script.read_text().replace("q = ", "innerPower = 2.8, outerPower = 4, q = "))
    run(SEPARATION, *stripe, *CPU, "--seed", 1, "--mock-stars", 8000, "stars.txt", cwd=tmp_path)
    start = [0.997, 0.7, -1.4, *streams[0][1:]]
    done = run(SEPARATION, *stripe, *CPU, "--fit", "local", *vary(streams, [2, 3]), *given(start), cwd=tmp_path)
    found, errors = numbers(done, "fit_parameters"), numbers(done, "fit_errors")
    assert 0.003 < errors[1] < 0.03 and abs(found[1] - 0.57) < 4 * errors[1]


@thorough
@needs_public_data
def test_stripe_19_returns_to_the_published_fit():
    output = subprocess.check_output([ROOT / "bench" / "fit-stripe", STARS_19, "local"], text=True,
                                     env={**os.environ, "HALOSTREAM_BUILD": str(BUILD)})
    assert float(output.splitlines()[-1].split("): ")[1].split()[0]) >= -2.96400
