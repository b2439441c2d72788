"""Checks `emplace schema`: it accepts every problem that emplace does, and rejects a misspelling of any key.

Usage: python tests/schema_check.py BINARY DIRECTORY...
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jsonschema
import yaml

#: Maps whose keys are the user's own.
FREE_KEYS = ("where", "tags", "legend", "sum")

#: Unusual ways of writing a valid problem.
SPELLINGS = [
    "{objective: P-Median, place: '1', version: '1', graph: {edges: [[a, b, 1e3]], directed: No}}",
    "{objective: spread, place: {at_most: 1, at_least: }, grid: S., graph: , points: , radius: NULL}",
    "{objective: median, place: 1, weighted: , name: 2024-01-01, sites: , grid: {rows: [S.], moves: '8'}}",
    "{objective: lscp, radius: 1_000, graph: {edges: [[null, 2024-01-01], [yes, 1.10]]}, sites: [null]}",
    "{objective: disperse, place: 2.0, expect: inf, points: , sites: [{id: a, x: 0, y: '-1.5'}]}",
    "{objective: median, place: 1, matrix: {pairs: [{site: a, demand: b, distance: NA}], missing: -1}}",
    "{objective: median, place: 1, grid: S., sites: [{id: r1c1, capacity: .inf, radius: Inf, cost: }]}",
    "{objective: median, place: 1, graph: {edges: [[null, b]]}, constraints: [{if: b, then: null}]}",
    "{objective: mclp, sweep: {place: 1, radius: {from: 1, to: 2, step: }}, grid: [[S, .]]}",
]


class Loader(yaml.SafeLoader):
    """PyYAML takes an anchor's name used twice for an error, which YAML does not."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if not self.check_event(yaml.AliasEvent):
            self.anchors.pop(self.peek_event().anchor, None)
        return super().compose_node(parent, index)


# In YAML 1.2, which editors and emplace read, a date is text.
Loader.add_constructor("tag:yaml.org,2002:timestamp", Loader.construct_yaml_str)


def misspellings(value: Any) -> Iterator[Any]:
    """Copies of `value` in which one key has a letter too many. The first item of a list stands for all."""
    if isinstance(value, list) and value:
        yield from ([changed] for changed in misspellings(value[0]))
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield {f"{name}z" if name == key else name: item for name, item in value.items()}
            if key not in FREE_KEYS:
                yield from (value | {key: changed} for changed in misspellings(inner))


def main() -> int:
    binary, *directories = sys.argv[1:]
    schema = json.loads(subprocess.run([binary, "schema"], capture_output=True, check=True).stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    paths = sorted(path for directory in directories for path in Path(directory).rglob("*.y*ml"))
    failures = [] if paths else ["no problem files were found"]
    documents = {str(path): yaml.load(path.read_bytes(), Loader) for path in paths}
    with tempfile.TemporaryDirectory() as folder:
        for text in SPELLINGS:
            Path(folder, "problem.yaml").write_text(text)
            checked = subprocess.run([binary, "check", folder], capture_output=True, text=True, check=False)
            failures += [checked.stdout] if checked.returncode else []
            documents[text] = yaml.load(text, Loader)
    for path, document in documents.items():
        failures += [
            f"{path}: {error.json_path}: {error.message}" for error in validator.iter_errors(document)
        ]
        failures += [
            f"{path}: accepted {wrong}" for wrong in misspellings(document) if validator.is_valid(wrong)
        ]
    print("\n".join(failures) or f"The schema accepts {len(paths)} problems, and none with a misspelt key.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
