"""Checks `emplace schema`: it accepts every problem in the directories, and rejects a misspelling of any key.

Usage: python tests/schema_check.py BINARY DIRECTORY...
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jsonschema
import yaml

#: Maps whose keys are the user's own.
FREE_KEYS = ("legend", "sum")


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
    for path in paths:
        document = yaml.safe_load(path.read_bytes())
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
