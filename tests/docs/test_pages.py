"""What can be checked of the manual by reading it."""

import re

import pytest
from manual import PAGES, PREAMBLES, ROOT, blocks, prose, read

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def text_of(*patterns):
    return "\n".join(read(path) for pattern in patterns for path in ROOT.glob(pattern))


def names_in(code):
    return set(re.findall(r"\b(?:ga|GA)_\w+", re.sub(r"/\*.*?\*/", "", code, flags=re.DOTALL)))


PUBLIC = names_in(text_of("include/gpuarray/*"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Each link within the project, as a path and an anchor."""
    text = re.sub(r"`[^`]*`", "", prose(page))
    for path, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", text):
        yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "CHANGELOG.md", ROOT / "kernels/README.md", ROOT / "tests/README.md"]
)
def test_each_link_leads_to_a_file_and_a_heading(page):
    assert [
        f"{target}#{anchor}"
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ] == []


def test_the_readme_leads_to_every_page():
    readme, *others = PAGES
    assert set(others) - {target for target, _ in links(readme)} == set()


@each_page
def test_each_name_is_in_a_public_header(page):
    """GA_MAX_OP_* and ga_host_NAME stand for the names that begin so."""
    known = PUBLIC
    if page.stem == "architecture":
        known = known | names_in(text_of("libgpuarray/**/*.h"))
    names = set(re.findall(r"\b(?:ga|GA)_\w*", re.sub(r"\b(ga_\w*)NAME\b", r"\1", read(page))))
    stems = {name for name in names if name.endswith("_")}
    assert names - stems - known == set()
    assert {stem for stem in stems if not any(name.startswith(stem) for name in known)} == set()


def test_the_table_of_variables_has_those_that_the_library_reads():
    rows = re.findall(r"^\| (`GPUARRAY_[^|]*)", read(ROOT / "docs/command.md"), re.MULTILINE)
    read_by_library = re.findall(r'"(GPUARRAY_[A-Z_]+)"', text_of("libgpuarray/**/*.c"))
    assert set(re.findall(r"GPUARRAY_\w+", "".join(rows))) == set(read_by_library)


def test_the_page_of_limits_has_every_limit_that_a_header_names():
    limits = {name for name in PUBLIC if re.match(r"GA_(MPI_)?M(AX|IN)_", name)}
    assert limits
    assert limits - names_in(read(ROOT / "docs/limits.md")) == set()


@each_page
def test_no_c_stands_outside_a_c_block(page):
    """There it would be neither compiled nor run."""
    statement = re.compile(
        r"\bga_\w+\(.*\);|\b(?:GA_\w+|ga_\w+)\($|#include <gpuarray/", re.MULTILINE
    )
    assert [b.line for b in blocks(page) if b.language != "c" and statement.search(b.text)] == []

    text = prose(page)
    assert re.findall(r"```|~~~|<pre", text) == []
    assert statement.findall(re.sub(r"`[^`]*`", "", text)) == []


def test_each_preamble_belongs_to_a_page():
    sections = re.findall(r"^## (.*)", read(PREAMBLES), re.MULTILINE)
    assert set(sections) - {page.name for page in PAGES} == set()
