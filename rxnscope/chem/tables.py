"""The project's own tables of chemistry, which sit beside the code as TSV."""

import csv
from pathlib import Path


def read_table(beside: str, name: str) -> list[dict[str, str]]:
    with Path(beside).with_name(name).open(encoding="utf-8") as lines:
        return list(csv.DictReader(lines, delimiter="\t", restval="", quoting=csv.QUOTE_NONE))
