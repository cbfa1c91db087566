"""Runs this copy of the kit. `python3 -m` would prefer a copy, or any module, in the working folder."""
import runpy
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).absolute().parents[1]))
runpy.run_module("halostream_kit", run_name="__main__")
