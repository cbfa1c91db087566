"""OutputLB, -b and -x, as the stock clients before 1.93 had them."""
import pytest

from dwarfs import simulate

SIMPLE = "x y z v_x v_y v_z mass"
BOTH = "x y z l b r v_x v_y v_z mass v_los"
CARTESIAN, LBR = ["cartesian    = 1", "lbr & xyz    = 0"], ["cartesian    = 0", "lbr & xyz    = 1"]


def output(folder, change, *flags):
    """The lines above `hasMilkyway`, and the columns by name."""
    simulate(folder, change, "-o", "bodies.out", *flags)
    lines = (folder / "bodies.out").read_text().splitlines()
    header = next(i for i, line in enumerate(lines) if line.startswith("#"))
    columns = zip(*(map(float, line.split(",")) for line in lines[header + 1:]))
    return lines[:header - 2], dict(zip(lines[header].split()[1:], columns, strict=True))


@pytest.mark.parametrize("change, flags, first_lines, names", [
    ("", ["-x"], CARTESIAN, SIMPLE),
    ("", ["-b"], LBR, BOTH),
    ("", ["--output-cartesian", "--output-lbrcartesian"], CARTESIAN, SIMPLE),
    ("settings.SimpleOutput = false", ["-b"], LBR, BOTH),
    ("settings.OutputLB = false", [], ["simple_output = 1"], SIMPLE),
    ("settings.OutputLB = true", [], ["simple_output = 1"], SIMPLE + " Lambda Beta"),
    ("settings.OutputLB = true", ["-b"], LBR, BOTH + " Lambda Beta"),
    ("settings.OutputLB = true", ["-x"], CARTESIAN, SIMPLE + " Lambda Beta"),
])
def test_the_columns_are_those_of_the_full_output_and_read_back(change, flags, first_lines, names, tmp_path):
    dark = " extra[1] = Body.create(1, Vector.create(1, 2, 3), Vector.create(), true)"
    _, full = output(tmp_path, "settings.SimpleOutput = false" + dark)
    lines, columns = output(tmp_path, change + dark, *flags)
    assert lines == first_lines
    assert list(columns.items()) == [(name, full[name]) for name in f"ignore id {names}".split()]

    (tmp_path / "bodies.out").rename(tmp_path / "first.out")
    _, again = output(tmp_path, "settings.Nstep_control, settings.Ntsteps = true, 0 "
                      "function makeBodies() return predefinedModels.manual_bodies{body_file = 'first.out'} end")
    assert again == {name: full[name] for name in again}
