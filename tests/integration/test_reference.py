"""docs/reference.md and the public headers list the same names, and the manual's links lead somewhere."""

import re

from support.harness import ROOT

INCLUDE = ROOT / "include/cudafit"
REFERENCE = (ROOT / "docs/reference.md").read_text()


def read_public_text(header):
    text = re.sub(r"CUDAFIT_BEGIN_DETAIL.*?CUDAFIT_END_DETAIL", "", header.read_text(), flags=re.S)
    return re.sub(r"\nnamespace (detail|std).*?\n}( +// namespace[^\n]*)?\n\n", "\n", text, flags=re.S)


def test_every_public_declaration_is_in_the_reference():
    text = "".join(map(read_public_text, INCLUDE.glob("*.hpp")))
    functions = re.findall(r"^(?:\[\[nodiscard]] )?CUDAFIT_API [^(;]*?(\w+)\(", text, flags=re.M)
    types = re.findall(r"^(?:struct|class|enum class) (?:\[\[nodiscard]] )?([a-z_]+) [:{]", text, flags=re.M)
    assert len(functions) > 25 and len(types) >= 10
    assert [name for name in functions + types if not re.search(rf"[`( ]{name}\b", REFERENCE)] == []


def test_every_name_of_the_reference_exists():
    words = set(re.findall(r"\w+", "".join(header.read_text() for header in INCLUDE.rglob("*.hpp"))))
    assert [name for name in re.findall(r"`(\w+)[`(]", REFERENCE) if name not in words] == []


def test_links_between_pages():
    def get_anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), flags=re.M)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").glob("*.md")]:
        for path, anchor in re.findall(r"]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists() and (not anchor or anchor in get_anchors(target)), f"{page.name}: {path}#{anchor}"
