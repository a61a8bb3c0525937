"""Evidence that is remembered in the user's cache. The kernel replays it, so no fault here makes a verdict.

A search that ended without a verdict is remembered too, if it was brief or the clock had no part in that.
Such an entry holds only for the same code and time limit, so a second run asks just what the first did.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from sgld_theory.cache import private_folder
from sgld_theory.kernel import Claim, Verdict
from sgld_theory.prover.identity import digest

_FILE = "proofs-1.sqlite"
_MAX_ENTRIES = 200_000  # beyond it, the oldest go
_WAIT_SECONDS = 5  # for another process that is writing


@dataclass
class Memory:
    database: sqlite3.Connection | None = None

    def recall(self, claim: Claim, timeout: float, task: str) -> Mapping[str, Any] | None:
        """Either {"evidence", "argument"}, or {"reason"} for a search that failed."""
        if self.database is None:
            return None
        failed = _of_failure(proved := _key(claim, task), timeout)
        rows = []
        with suppress(sqlite3.Error):
            query = "SELECT key, entry FROM proofs WHERE key IN (?, ?) ORDER BY key DESC"  # the failure first
            rows = self.database.execute(query, [failed, proved]).fetchall()
        for key, stored in rows:
            with suppress(zlib.error, ValueError, TypeError, KeyError):
                entry = json.loads(zlib.decompress(stored))
                if entry["key"] == key == failed:
                    return {"reason": str(entry["reason"])}
                if entry["key"] == key:
                    return {"evidence": entry["evidence"], "argument": tuple(map(str, entry["argument"]))}
        return None

    def keep(self, claim: Claim, timeout: float, task: str, verdict: Verdict) -> None:
        if self.database is None:
            return
        key, entry = _key(claim, task), dict[str, Any](evidence=verdict.evidence, argument=verdict.argument)
        if verdict.evidence is None:
            key, entry = _of_failure(key, timeout), {"reason": verdict.reason}
        stored = zlib.compress(json.dumps({"key": key, **entry}, separators=(",", ":")).encode())
        with suppress(sqlite3.Error):
            row = self.database.execute("REPLACE INTO proofs VALUES (?, ?)", [key, stored]).lastrowid
            if row and row > _MAX_ENTRIES:
                self.database.execute("DELETE FROM proofs WHERE rowid <= ?", [row - _MAX_ENTRIES])


@lru_cache(maxsize=256)  # from the question to its answer
def _key(claim: Claim, task: str) -> str:
    return f"{task} {claim.brief + 2 * claim.proof_only} {digest(claim)}"


def _of_failure(key: str, timeout: float) -> str:
    return f"{key} {float(timeout)} {_code()}"


@contextmanager
def remembering(wanted: bool) -> Iterator[Memory]:
    """With no cache that can be used, nothing is remembered."""
    folder = private_folder("proofs") if wanted else None
    database = _open(folder / _FILE) if folder else None
    try:
        yield Memory(database)
    finally:
        if database:
            database.close()


def _open(path: Path) -> sqlite3.Connection | None:
    with suppress(sqlite3.Error, OSError):
        database = sqlite3.connect(path, _WAIT_SECONDS, isolation_level=None)
        try:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("PRAGMA journal_mode = PERSIST")  # or each entry makes and deletes a file
            database.execute("CREATE TABLE IF NOT EXISTS proofs (key TEXT PRIMARY KEY, entry BLOB)")
            return database
        except sqlite3.DatabaseError as error:
            database.close()
            if not isinstance(error, sqlite3.OperationalError):  # it is damaged, and not just busy
                path.unlink()
    return None


@cache
def _code() -> str:
    """All that decides whether a search succeeds."""
    from importlib.metadata import version

    package = Path(__file__).parents[1]
    files = sorted(path for name in ("expr", "kernel", "prover") for path in (package / name).rglob("*.py"))
    libraries = [version(name).encode() for name in ("z3-solver", "python-flint", "numpy")]
    return sha256(b"\0".join([*libraries, *(path.read_bytes() for path in files)])).hexdigest()
