"""The manual's links lead somewhere, and its table of flags is the programs' own."""
import re

import pytest

from programs import NBODY, ROOT, SEPARATION, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def links(page):
    """Each relative link, as the file that it names and its anchor."""
    found = re.findall(r'(?:\]\(|src=")([^\s")#:]*)(?:#([^\s")]+))?[")]', re.sub(r"`[^`\n]*`", "", prose(page)))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def anchors(page):
    """Those that GitHub gives to the headings."""
    headings = re.findall(r"^#+ (.*)", re.sub(r"\]\([^)]*\)", "", prose(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_resolve(page):
    assert not [(target, anchor) for target, anchor in links(page)
                if not target.exists() or (anchor and anchor not in anchors(target))]


def test_every_page_is_linked_to():
    assert not set(PAGES[1:]) - {target for page in PAGES for target, _ in links(page) if target != page}


@pytest.mark.parametrize("program, section, other_mark", [(NBODY, "N-body only", "(S)"),
                                                          (SEPARATION, "Separation only", "(N)")])
def test_the_rows_are_the_flags_of_help(program, section, other_mark, tmp_path):
    usage = re.findall(r"(?m)^ {2,6}(?:(-\S), )?(-np|--[\w.-]+)", run(program, "--help", cwd=tmp_path).stdout)
    sections = dict(re.findall(r"(?ms)^## (.*?)\n(.*?)(?=^## )", prose(ROOT / "docs" / "users" / "flags.md")))
    cells = re.findall(r"(?m)^\| (`-.*?) \| \S.* \|$", sections[section] + sections["Both programs"])
    documented = re.findall(r"`(-[^` ]+)[^`]*` ?(\(.\))?", ", ".join(cells))
    assert {flag for flag, mark in documented if mark != other_mark} == {flag for row in usage for flag in row if flag}
