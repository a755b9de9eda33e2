"""Print the lower bounds in pyproject.toml as pip constraints."""

import re
import tomllib
from pathlib import Path


def main() -> None:
    project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text())
    for requirement in project["project"]["dependencies"]:
        print(re.sub(r">=([^,]+).*", r"==\1", requirement))


if __name__ == "__main__":
    main()
