"""Every ordinary form of every input gives the clean file's result, to the bit."""
import json
import os
import shutil
import threading
from dataclasses import replace

import pytest
from forms import COMMENTS, ENCODINGS, LAYOUTS, SPELLINGS, Document
from programs import NBODY, ROOT, SEPARATION, run, tags

CASES = ROOT / "tests" / "conformance"
SAMPLES = {name: CASES / "nbody-likelihood" / "common" / name
           for name in ("stream.lua", "few.bodies", "data.hist", "model.hist")}
SAMPLES["model.txt"] = CASES / "separation" / "text-three-streams" / "model.txt"
SAMPLES["model.lua"] = CASES / "separation" / "lua-one-stream" / "model.lua"
SAMPLES["stars.txt"] = CASES / "separation" / "stars" / "north-14-few.txt"

MEASURES = "fraction beta_dispersion vlos_dispersion vlos beta_average distance pm_dec pm_ra".split()
BIN_NAMES = ["use", "lambda", "beta"] + [name + ending for name in MEASURES for ending in ("", "_error")]


def lines_of(path, comment="#"):
    return Document(path.read_text().splitlines(), comment=comment)


def table_of(path, names):
    lines = [line.split() for line in path.read_text().splitlines() if line.strip() and line[0] != "#"]
    return Document([" ".join(words) for words in lines if len(words) < len(names)], names,
                    [words for words in lines if len(words) == len(names)])


def output_of(folder, names, *settings):
    """Our own body output, with its rows as a table."""
    simulate(folder, "stream.lua", "few.bodies", *settings, output="own.txt")
    lines = (folder / "own.txt").read_text().splitlines()
    return Document(lines[:3], names, [line.replace(",", " ").split() for line in lines[4:]])


def simulate(folder, workunit, bodies, *settings, output="out.ecsv"):
    run(NBODY, "-f", workunit, "-o", output, "-e1", "-n1", "-w-1", "--backend=scalar", f"body_file={bodies}", *settings,
        cwd=folder)
    return [line for line in (folder / output).read_text().splitlines() if line[0] != "#"]


def separate(folder, parameters, stars):
    run(SEPARATION, "-a", parameters, "-s", stars, "--nthreads=1", "--backend=simd", "--checkpoint-interval=-1",
        "--result=result.json", cwd=folder)
    result = json.loads((folder / "result.json").read_text())
    return result["scores"], result["state_digest"]


def result_of(folder):
    separate(folder, "model.lua", "stars.txt")
    return lines_of(shutil.copy(folder / "result.json", folder / "reference.json"))


def read_bodies(folder):
    return simulate(folder, "stream.lua", "input")


ANY_TEXT = {**ENCODINGS, **COMMENTS}
ANY_TABLE = {**ANY_TEXT, **SPELLINGS, **LAYOUTS}
OUTPUT_NAMES = "ignore id x y z v_x v_y v_z mass".split()

# For each format: its forms, a clean document, and what the programs make of the file named "input".
FORMATS = {
    "bodies": (ANY_TABLE, lambda at: table_of(at / "few.bodies", "type id x y z vx vy vz mass".split()), read_bodies),
    "simple output": ({**ENCODINGS, **LAYOUTS}, lambda at: output_of(at, OUTPUT_NAMES), read_bodies),
    "full output": (ANY_TEXT,
                    lambda at: output_of(at, [], "SimpleOutput=false") and lines_of(at / "own.txt"), read_bodies),
    "histogram": (ANY_TABLE, lambda at: table_of(at / "data.hist", BIN_NAMES),
                  lambda at: tags(run(NBODY, "-h", "input", "-A", "model.hist", cwd=at).stderr)["search_likelihood"]),
    "stars": ({**ANY_TABLE, "no count": lambda d: replace(d, lines=[]).text().encode(),
               "one line": lambda d: d.text().replace("\n", " ").encode()},
              lambda at: table_of(at / "stars.txt", ["l", "b", "r"]), lambda at: separate(at, "model.lua", "input")),
    "text parameters": ({**ANY_TEXT, **SPELLINGS}, lambda at: lines_of(at / "model.txt"),
                        lambda at: separate(at, "input", "stars.txt")),
    "lua parameters": (ANY_TEXT, lambda at: lines_of(at / "model.lua", "--"),
                       lambda at: separate(at, "input", "stars.txt")),
    "workunit": (ANY_TEXT, lambda at: lines_of(at / "stream.lua", "--"),
                 lambda at: simulate(at, "input", "few.bodies")),
    "result": ({**ANY_TEXT, "title": SPELLINGS["title"]}, result_of,
               lambda at: run(SEPARATION, "--compare", "reference.json", "input", cwd=at).stdout),
}


@pytest.fixture(scope="module")
def clean(request, tmp_path_factory):
    """A folder with the samples, one format's document, its reader, and the clean file's result."""
    folder = tmp_path_factory.mktemp("forms")
    for name, source in SAMPLES.items():
        shutil.copy(source, folder / name)
    _, make, read = FORMATS[request.param]
    document = make(folder)
    (folder / "input").write_text(document.text())
    return folder, document, read, read(folder)


@pytest.mark.parametrize("clean, form", [pytest.param(name, form, id=f"{name}, {title}") for name in FORMATS
                                         for title, form in FORMATS[name][0].items()], indirect=["clean"])
def test_form(clean, form):
    folder, document, read, wanted = clean
    (folder / "input").write_bytes(form(document))
    assert read(folder) == wanted


@pytest.mark.parametrize("clean", FORMATS, indirect=True)
def test_pipe(clean):
    folder, document, read, wanted = clean
    pipe = folder / "input"
    pipe.unlink()
    os.mkfifo(pipe)
    threading.Thread(target=pipe.write_bytes, args=[ENCODINGS["gzip"](document)], daemon=True).start()
    try:
        assert read(folder) == wanted
    finally:
        pipe.unlink()


@pytest.mark.parametrize("clean", FORMATS, indirect=True)
def test_folder_and_empty_file(clean):
    folder, _, read, _ = clean
    path = folder / "input"
    path.write_bytes(b"")
    with pytest.raises(AssertionError, match=r"status [1-9][\s\S]*input: found an empty file"):
        read(folder)
    path.unlink()
    path.mkdir()
    with pytest.raises(AssertionError, match=r"status [1-9][\s\S]*input.*folder"):
        read(folder)
    path.rmdir()
