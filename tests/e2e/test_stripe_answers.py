"""What a separation fit tells an astronomer: how models compare, and which stars are members."""
import math

import numpy as np
import pytest
from astropy.table import MaskedColumn, Table

from dwarfs import warnings
from fits import BACKGROUND, CPU, SCRIPT, STREAMS, given, make_stripe, model, numbers, stream_pulls, vary
from programs import SEPARATION, run

ONE, STARS = STREAMS[1:2], 3000


@pytest.fixture(scope="module")
def stripe(tmp_path_factory):
    return [*make_stripe(tmp_path_factory.mktemp("stripe"), ONE, STARS), *CPU]


def test_the_bic_prefers_the_true_number_of_streams(stripe, tmp_path):
    true = run(SEPARATION, *stripe, "--fit", "local", *vary(ONE), cwd=tmp_path)
    (total,), (bic,) = numbers(true, "fit_log_likelihood"), numbers(true, "fit_bic")
    assert total == pytest.approx(STARS * math.log(10) * numbers(true, "search_likelihood")[0])
    assert bic == pytest.approx(8 * math.log(STARS) - 2 * total) and f"the BIC is {bic:.3f}" in true.stdout
    covariance = np.reshape(numbers(true, "fit_covariance"), (8, 8))
    assert np.sqrt(covariance.diagonal()) == pytest.approx(numbers(true, "fit_errors"))
    assert covariance == pytest.approx(covariance.T) and np.all(np.linalg.eigvalsh(covariance) > 0)

    table = "{epsilon = %r, mu = %r, r = %r, theta = %r, phi = %r, sigma = %r}"
    (tmp_path / "two.lua").write_text(SCRIPT % (*BACKGROUND, ", ".join(table % tuple(s) for s in STREAMS[1:]), ""))
    two = run(SEPARATION, *stripe, "-a", "two.lua", "--fit", "local", *vary(STREAMS[1:], range(1, 11)), cwd=tmp_path)
    none = run(SEPARATION, *stripe, "--set", "epsilon_1=-20", "--fit", "local", *vary(ONE, [1, 2]), cwd=tmp_path)
    assert bic < numbers(two, "fit_bic")[0] < numbers(none, "fit_bic")[0]


def test_parameters_go_by_name(stripe, tmp_path):
    def fit(*arguments):
        done = run(SEPARATION, *stripe, "--fit", "local", *arguments, cwd=tmp_path)
        return numbers(done, "fit_parameters"), numbers(done, "fit_errors")

    start = model(ONE)
    start[4] = 22
    assert fit("--set", "r_1=22", "--vary", "r_1=5:50") == fit("--vary", "5=5:50", *given(start))
    assert fit("--vary", "sigma_1=0.1:25:log")[1][7] == pytest.approx(fit("--vary", "8=0.1:25")[1][7], rel=0.02)


def test_an_axis_carries_on_past_a_bound(stripe, tmp_path):
    """Half a turn of phi covers every axis. The truth is just below this range, and so also just below its top."""
    truth = ONE[0]
    least = truth[4] + 0.3
    done = run(SEPARATION, *stripe, "--fit", "local", "--vary", f"theta_1=0:{math.pi}",
               "--vary", f"phi_1={least}:{least + math.pi}", "--set", f"phi_1={least + 0.05}", cwd=tmp_path)
    found, errors = numbers(done, "fit_parameters")[2:], numbers(done, "fit_errors")[2:]
    assert not warnings(done) and least < found[4] < least + math.pi and 0 < found[3] < math.pi
    assert max(map(abs, stream_pulls(found, [error or 1 for error in errors], truth))) < 3


def test_members_keep_the_inputs_other_columns(stripe, tmp_path):
    stars = Table(np.loadtxt(stripe[4], skiprows=1)[:50], names=["l", "b", "r"])
    stars["objid"] = 1237648720142401611 + np.arange(50)
    stars["name"] = [f"star {i}" for i in range(50)]
    stars["feh"] = MaskedColumn(np.linspace(-2, -1, 50), mask=np.arange(50) == 7, unit="dex")
    stars["mu"] = np.arange(50) / 7
    stars["field"], stars["is_clean"] = ["2E1"] * 50, np.arange(50) < 9
    for name in "in.csv", "in.ecsv":
        stars.write(tmp_path / name)
        run(SEPARATION, *stripe, "-s", name, "-o", "members.ecsv", cwd=tmp_path)
        members = Table.read(tmp_path / "members.ecsv")
        for ours, theirs in ("objid", "objid"), ("name", "name"), ("feh", "feh"), ("mu_input", "mu"), ("l", "l"):
            assert members[ours].tolist() == stars[theirs].tolist()
        assert (members["feh"].unit == "dex") == (name == "in.ecsv")
    assert members["field"].tolist() == ["2E1"] * 50 and members["is_clean"].tolist() == stars["is_clean"].tolist()
