"""The code and the commands that the docs show, run in order in a folder that holds a copy of examples/.

A Python block whose first line is a comment that names a file is written to that file. In a console block,
each line `$ sgld-theory ...` is run: it may end in `> FILE`, and in `# exit N` if it is meant to fail.
"""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from sgld_theory.cli import main

ROOT = Path(__file__).parents[1]
_BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)


def _blocks(page):
    """The language, text and first line of each block that is run or written."""
    text = page.read_text(encoding="utf-8")
    for found in _BLOCK.finditer(text):
        body = re.sub(f"(?m)^{found[1]}", "", found[3])
        if found[2] in ("python", "console") or _file_name(body):
            yield found[2], body, text.count("\n", 0, found.start(3))


def _file_name(body):
    found = re.match(r"# ([\w./-]+\.(?:py|toml))\n", body)
    return found and found[1]


PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", [page for page in PAGES if any(_blocks(page))], ids=lambda page: page.name)
def test_what_a_page_shows_runs(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # a page may write one file twice in a second
    namespace = {"__name__": "__main__"}
    for language, body, line in _blocks(page):
        if name := _file_name(body):
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(body, encoding="utf-8")
        elif language == "python":
            exec(compile("\n" * line + body, str(page), "exec"), namespace)
        else:
            for command in re.findall(r"(?m)^\$ sgld-theory (.*)", body.replace("\\\n", " ")):
                _run(command, capsys)


def _run(command, capsys):
    words, target = shlex.split(command, comments=True), None
    if words[-2:-1] == [">"]:
        *words, _, target = words
    capsys.readouterr()
    with pytest.raises(SystemExit) as stop:
        main(words)
    out, err = capsys.readouterr()
    expected = re.search(r"# exit (\d+)", command)
    assert (stop.value.code or 0) == (int(expected[1]) if expected else 0), f"{command}\n{out}\n{err}"
    if target:
        Path(target).write_text(out, encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"`[^`\n]*`", "", _BLOCK.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!\w+:|#)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_page_of_commands_names_every_option():
    import typer

    from sgld_theory.cli import app

    text = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    commands = typer.main.get_command(app).commands
    options = {flag for each in commands.values() for option in each.params for flag in option.opts[-1:]}
    assert [name for name in (*commands, *options) if name[0] == "-" and name not in text] == []
    assert [name for name in commands if f"## {name}" not in text] == []
