import ast
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import sgld_theory

ROOT = Path(__file__).parent.parent


def test_every_public_name_resolves():
    assert all(getattr(sgld_theory, name) is not None for name in sgld_theory.__all__)


def test_derivations_use_the_public_api_alone():
    for path in (ROOT / "derivations").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                assert not any(alias.name.startswith("sgld_theory.") for alias in node.names), path
            elif isinstance(node, ast.ImportFrom) and (node.module or "").startswith("sgld_theory"):
                assert node.module == "sgld_theory", path
                assert {alias.name for alias in node.names} <= set(sgld_theory.__all__), path


def test_the_wheel_holds_every_file_under_one_name(tmp_path):
    source = tmp_path / "source"
    homes = {"sgld_theory": "sgld_theory", "derivations": "sgld_theory/derivations"}
    for folder in homes:
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    expected = {
        f"{home}/{path.relative_to(source / folder).as_posix()}"
        for folder, home in homes.items()
        for path in (source / folder).rglob("*")
        if path.is_file()
    }
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected
