import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = [
    pytest.param(example, id=f"{page.name}-{number}")
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    for number, example in enumerate(re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE))
]


def test_the_readme_and_the_manual_have_examples():
    assert {"README.md-0", "python.md-0"} <= {one.id for one in EXAMPLES}


@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example_holds(example, tmp_path):
    assert "assert" in example
    subprocess.run([sys.executable, "-c", example], check=True, cwd=tmp_path)
