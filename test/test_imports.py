import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "skin_detection_ros"
LAYERS = [  # those of docs/architecture.md; `settings`, `result` and `errors` lie below them all
    {"ros"},
    {"cli"},
    {"offline"},
    {"pipeline"},
    {"methods"},
    {"models"},
    {"output"},
    {"tracking", "robot"},
    {"detection", "gesture", "scene"},
    {"color"},
    {"geometry", "io", "runtime", "simulation"},
]


def depth(name):
    return next((n for n, layer in enumerate(LAYERS) if name in layer), len(LAYERS))


def test_imports_point_down_and_only_the_nodes_import_ros():
    for path in PACKAGE.rglob("*.py"):
        parts = path.relative_to(PACKAGE).with_suffix("").parts
        assert parts[0] == "ros" or "rclpy" not in path.read_text(), path
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.level == len(parts):
                other = depth(node.module.partition(".")[0])
                assert other > depth(parts[0]) or other >= len(LAYERS) - 1, (path, node.module)


@pytest.mark.parametrize("module", ["cli.main", "io.listing"], ids=["--help", "the launch file"])
def test_what_starts_first_imports_nothing_heavy(module):
    code = f"import sys, skin_detection_ros.{module}; print({{'cv2', 'numpy'}} & {{*sys.modules}})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_an_old_coverage_does_not_break_the_import_and_can_still_be_imported(tmp_path):
    (tmp_path / "coverage.py").write_text("__version__ = '6.5'")
    code = f"import sys; sys.path.insert(0, {str(tmp_path)!r}); import skin_detection_ros.pipeline"
    code += ", coverage; print(coverage.__version__)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "6.5\n"
