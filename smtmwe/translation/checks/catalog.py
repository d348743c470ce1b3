"""The check of a PO file as a whole: its header, its plural forms and its duplicate entries."""

from collections.abc import Iterator
from typing import NamedTuple

from smtmwe.formats.gettext_catalog import GettextCatalog
from smtmwe.formats.msgfmt_rules import find_catalog_problems
from smtmwe.storage.files import InputFile
from smtmwe.translation.checks.base import CheckIssue, Severity

CATALOG_CHECK_ID = "catalogue"


class CatalogIssue(NamedTuple):
    """An issue of a PO file. `source` and `target` are empty for one of the header."""

    line_number: int
    issue: CheckIssue
    source: str = ""
    target: str = ""


def check_catalog(file: InputFile) -> Iterator[CatalogIssue]:
    """Yield the errors that `msgfmt -c` finds in `file` outside the text of its translations.

    A file that is not a PO file has none.
    """
    if file.suffix != ".po":
        return
    catalog = GettextCatalog(file)
    plural_forms = catalog.header_fields.get("Plural-Forms", "")
    for entry, detail in find_catalog_problems(catalog.header, plural_forms, catalog.entries):
        issue = CheckIssue(CATALOG_CHECK_ID, Severity.ERROR, detail)
        line_number = entry.body_line_index + 1 if entry else 1
        if entry is None or entry.is_header:
            yield CatalogIssue(line_number, issue)
        else:
            yield CatalogIssue(line_number, issue, entry.source_text, entry.targets[0])
