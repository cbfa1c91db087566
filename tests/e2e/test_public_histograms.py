"""MilkyWay@home's own histogram files score as they do with its stock client, version 1.93."""
import pytest
from programs import NBODY, PUBLIC_DATA, needs_public_data, run, tags

HISTOGRAMS = PUBLIC_DATA / "histograms"
pytestmark = needs_public_data


def score(data, flag, model, folder):
    done = run(NBODY, "-h", HISTOGRAMS / f"{data}.hist", flag, HISTOGRAMS / f"{model}.hist", cwd=folder)
    assert "warning" not in done.stderr
    return float(tags(done.stderr)["search_likelihood"])


@pytest.mark.parametrize("data, flag, model, stock", [
    ("orphan_model_histogram_2", "-D", "orphan_model_histogram_3", -1203.810381493528),
    ("orphan_model_histogram_2", "-Q", "orphan_model_histogram_3", -10901.661104009239),
    ("EMD_range_1", "-s", "EMD_range_2", 0),
    ("EMD_range_2", "-s", "EMD_range_1", -5.449191188301),
])
def test_stock_scores(data, flag, model, stock, tmp_path):
    assert score(data, flag, model, tmp_path) == pytest.approx(stock, rel=1e-12, abs=1e-12)


@pytest.mark.parametrize("name", ["test_histogram", "propermotion_test"])
def test_a_histogram_matches_itself(name, tmp_path):
    assert score(name, "-s", name, tmp_path) == 0


def test_a_histogram_without_counts_is_read_and_scores_as_undefined(tmp_path):
    path = HISTOGRAMS / "average_bins_test.hist"
    assert "no counts" in run(NBODY, "-h", path, "-s", path, cwd=tmp_path, status=1).stderr


@pytest.mark.parametrize("name", ["real-orphan-runs", "orphan_model_histogram_1", "orphan_test", "orphan_test_2model",
                                  "orphan_test_big"])
def test_four_columns_are_explained(name, tmp_path):
    path = HISTOGRAMS / f"{name}.hist"
    message = run(NBODY, "-h", path, "-s", path, cwd=tmp_path, status=1).stderr
    assert all(part in message for part in (f"{name}.hist:1:", "4 columns", "massPerParticle", "betaBins"))
