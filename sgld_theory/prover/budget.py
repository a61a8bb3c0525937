"""What the search for one claim may spend. Work is counted in steps, alike on any machine."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from fractions import Fraction

from sgld_theory.kernel import smt
from sgld_theory.kernel.algebra import Unproved

_POLL_SECONDS = 0.02
_watcher = ThreadPoolExecutor(1)  # to start and end a thread takes longer than most queries


class OutOfTime(Exception):
    """The claim has used its processor time."""


@dataclass
class Budget:
    """`seconds` of processor time are only a backstop. If it was ever needed, the search is `hurried`."""

    seconds: float
    work: float = 0
    hints: list[dict[str, Fraction]] = field(default_factory=list)
    hurried: bool = False

    def __post_init__(self) -> None:
        self.deadline = time.process_time() + self.seconds

    def spend(self, amount: float = 1) -> None:
        self.work -= amount
        self.check_time()
        if self.work < 0:
            raise Unproved("the attempt has used its budget")

    def check_time(self) -> None:
        if time.process_time() > self.deadline:
            self.hurried = True
            raise OutOfTime

    def solve(self, query: str, work: int, tactic: str) -> dict[str, Fraction] | bool | None:
        """False if the query is unsatisfiable, else a model's rational values, or None if z3 gives up.

        z3 does not count all of its work, so a query is also stopped when it has had a share of the time.
        """
        import z3

        session, finished, looking = smt.session()[0], threading.Event(), threading.Lock()
        deadline = time.process_time() + self.seconds * min(1 / 15 + work / 1_200_000, 1 / 2)

        def watch() -> None:
            while not finished.wait(_POLL_SECONDS):
                with looking:
                    if time.process_time() > deadline and not finished.is_set():
                        self.hurried = True
                        session.interrupt()

        _watcher.submit(watch)
        try:
            model = smt.solve(query, tactic, work)
        finally:
            with looking:
                finished.set()
        if model is None or model is False:
            return model
        values = {symbol.name(): model[symbol] for symbol in model if symbol.arity() == 0}
        return {
            name: Fraction((value.approx(30) if z3.is_algebraic_value(value) else value).as_string())
            for name, value in values.items()
            if z3.is_real(value) or z3.is_int(value)
        }
