"""Remembered proofs. Whatever the cache holds, it can cost time and never a verdict."""

import json
import sqlite3
import zlib
from contextlib import closing
from dataclasses import replace

import pytest

from sgld_theory.prover import decide_all, memory, pursuit
from sgld_theory.prover.reading import read_claims

CLAIMS = [read_claims(text, "x > 0")[0] for text in ("x <= 1 + x^2", "x^2 <= x", "1/(x - 1) > 0")]
EXPECTED = ["proved", "refuted", "undefined"]


@pytest.fixture
def searched(tmp_path, monkeypatch):
    """The claims that are searched, with a cache that is empty at first."""
    monkeypatch.setenv("SGLD_THEORY_CACHE", str(tmp_path))
    claims, call = [], pursuit.call

    def watching(tag, task, arguments, timeout):
        claims.extend([arguments] if task.startswith("deciding") else [])
        return call(tag, task, arguments, timeout)

    monkeypatch.setattr(pursuit, "call", watching)
    return claims


def words(claims=CLAIMS, **options):
    return [each.verdict for each in decide_all(claims, **options)]


def change(folder, edit):
    (path,) = folder.rglob("*.sqlite")
    with closing(sqlite3.connect(path)) as database, database:
        for key, entry in database.execute("SELECT * FROM proofs").fetchall():
            database.execute("UPDATE proofs SET entry = ? WHERE key = ?", [edit(entry), key])


def test_only_what_is_new_is_searched(searched):
    first = decide_all(CLAIMS[:2])
    assert decide_all(CLAIMS)[:2] == first
    assert len(searched) == 3


def test_without_the_cache_nothing_is_read_or_written(searched, tmp_path):
    assert words(cache=False) == EXPECTED
    assert list(tmp_path.iterdir()) == []
    assert words() == words(cache=False) == EXPECTED
    assert len(searched) == 9


def forged(**keys):
    def edit(stored):
        entry = {"key": json.loads(zlib.decompress(stored))["key"], **keys}
        return zlib.compress(json.dumps(entry).encode())

    return edit


@pytest.mark.parametrize(
    "edit",
    [
        lambda stored: stored[:-5],
        lambda stored: "text",
        lambda stored: zlib.compress(b"[]"),
        forged(evidence={"verdict": "proved", "proof": {"table": [], "steps": [["deny", 0]]}}, argument=[]),
        forged(evidence={"witness": {"x": "-1"}}, argument=[]),
        forged(evidence={"witness": {"x": "2"}}),
        forged(evidence=None),
        forged(reason="no proof was found", search="another release"),
    ],
)
def test_a_damaged_entry_is_searched_again(edit, searched, tmp_path):
    words()
    change(tmp_path, edit)
    assert words() == words() == EXPECTED
    assert len(searched) == 6


def test_a_damaged_file_is_replaced(searched, tmp_path):
    words()
    (path,) = tmp_path.rglob("*.sqlite")
    path.write_bytes(b"not a database" * 100)
    assert words() == words() == words() == EXPECTED
    assert len(searched) == 9


def test_a_failure_is_remembered_only_for_the_same_code_and_time_limit(searched, monkeypatch):
    brief = [replace(CLAIMS[1], brief=True)]
    assert words(brief) == words(brief) == words(brief, timeout=4) == ["unknown"]
    assert len(searched) == 2
    monkeypatch.setattr(memory, "_code", lambda: "another release")
    words(brief, timeout=4)
    assert len(searched) == 3


def test_a_search_that_ran_out_of_time_is_made_again(searched):
    hard = read_claims("log(1 + x) <= x/sqrt(1 + x)", "x >= 0")
    assert words(hard, timeout=1e-9) == words(hard, timeout=1e-9) == ["unknown"]
    assert len(searched) == 2


def test_a_search_that_wanted_only_a_proof_does_not_hide_a_counterexample(searched):
    assert words([replace(each, proof_only=True) for each in CLAIMS[:2]]) == ["proved", "unknown"]
    assert words(CLAIMS[:2]) == EXPECTED[:2]
