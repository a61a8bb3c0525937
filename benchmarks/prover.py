"""The prover beside SymPy, z3 and cvc5 on labelled claims. cvc5 then rechecks the queries behind each proof.

The other three get each claim of the first file directly, and are taken at their word. Needs `fork`.
"""

import argparse
import json
import multiprocessing
import operator
import statistics
import time
from collections import Counter
from collections.abc import Callable
from functools import partial, reduce
from pathlib import Path
from typing import Any

import cvc5
import sympy
import z3

import sgld_theory
from sgld_theory.expr.reader import read_relations
from sgld_theory.expr.symbolic import to_sympy
from sgld_theory.expr.term import Relation, Term
from sgld_theory.kernel.smt import numeral

SECONDS = 3
CLAIMS = Path(__file__).parent / "claims"
Row = dict[str, Any]


def within_time(work: Callable[[], Any], seconds: float = SECONDS) -> Any:
    """The result, from a process that can be killed. None if it fails or is late."""

    def answer() -> None:
        try:
            sending.send(work())
        except Exception:
            sending.send(None)

    receiving, sending = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=answer)
    process.start()
    result = receiving.recv() if receiving.poll(seconds) else None
    process.kill()
    process.join()
    return result


def relations(row: Row) -> tuple[Relation, list[Relation]]:
    return read_relations(row["claim"])[0], [each for text in row["assume"] for each in read_relations(text)]


def by_sympy(row: Row) -> bool | None:
    """Signs go into the symbols, and the other assumptions into `ask`."""
    goal, assume = relations(row)
    symbols = {}
    for name in goal.names().union(*(each.names() for each in assume)):
        floors = [
            (r.right.value, r.op)
            for r in assume
            if r.left.name == name and r.right.op == "number" and ">" in r.op
        ]
        sign = {"nonnegative": True} if any(floor >= 0 for floor, _ in floors) else {}
        sign |= (
            {"positive": True} if any(floor > 0 or (floor, op) == (0, ">") for floor, op in floors) else {}
        )
        sign |= {"integer": True} if name in row.get("integer", ()) else {}
        symbols[name] = sympy.Symbol(name, real=True, **sign)
    claim, *given = (sympy.Rel(to_sympy(r.left - r.right, symbols), 0, r.op) for r in (goal, *assume))
    simple = sympy.simplify(claim)
    return bool(simple) if simple in (sympy.true, sympy.false) else sympy.ask(claim, sympy.And(*given))


def smt_query(row: Row) -> str:
    """That the assumptions hold and the claim does not. A root is a variable, and log the inverse of exp."""
    goal, assume = relations(row)
    lines, done = [], {}

    def fresh(definition: str) -> str:
        name = f"r{len(lines)}"
        lines.append(f"(declare-const {name} Real) (assert {definition.replace('?', name)})")
        return name

    def repeated(x: str, n: int) -> str:
        return f"(* 1.0 1.0 {' '.join([x] * n)})" if n >= 0 else f"(/ 1.0 {repeated(x, -n)})"

    def encode(term: Term, args: list[str]) -> str:
        match term.op:
            case "number":
                return numeral(term.value)
            case "variable":
                whole = term.name in row.get("integer", ())
                lines.append(f"(declare-const v_{term.name} {'Int' if whole else 'Real'})")
                return f"(to_real v_{term.name})" if whole else f"v_{term.name}"
            case "sqrt":
                return fresh(f"(and (>= ? 0.0) (= (* ? ?) {args[0]}))")
            case "pow" if (n := to_sympy(term.args[1])).is_Rational and max(abs(n.p), n.q) <= 100:
                root = args[0] if n.q == 1 else fresh(f"(and (>= ? 0.0) (= {repeated('?', n.q)} {args[0]}))")
                return repeated(root, n.p)
            case "pow":
                return f"(exp (* {args[1]} {fresh(f'(= (exp ?) {args[0]})')}))"
            case "log":
                return fresh(f"(= (exp ?) {args[0]})")
            case "max" | "min":
                return reduce(
                    lambda x, y: f"(ite ({'>' if term.op == 'max' else '<'} {x} {y}) {x} {y})", args
                )
            case "pi" | "e":
                return "real.pi" if term.op == "pi" else "(exp 1.0)"
        symbols = {"add": "+", "sub": "-", "neg": "-", "mul": "*", "div": "/"}
        return f"({symbols.get(term.op, term.op)} {' '.join(args)})"

    for relation in (*assume, goal.negated()):
        for term in relation.subterms():
            done[term] = done.get(term) or encode(term, [done[arg] for arg in term.args])
        op = {"==": "=", "!=": "distinct"}.get(relation.op, relation.op)
        lines.append(f"(assert ({op} {done[relation.left]} {done[relation.right]}))")
    return "\n".join(["(set-logic ALL)", *lines, "(check-sat)"])


def z3_unsat(query: str) -> bool | None:
    """z3 does not know what exp means, so its model of a query that has one is no answer."""
    solver = z3.Solver()
    solver.from_string(query)
    return {"unsat": True, "sat": None if "(exp " in query else False}.get(str(solver.check()))


def cvc5_unsat(query: str, coverings: bool = False) -> bool | None:
    solver = cvc5.Solver(cvc5.TermManager())
    if coverings:
        solver.setOption("nl-cov", "true")
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, query, "query")
    answer = ""
    while not (command := parser.nextCommand()).isNull():
        answer = command.invoke(solver, parser.getSymbolManager())
    return {"unsat": True, "sat": False}.get(answer.strip())


def show(tool: str, rows: list[Row], decide: Callable[[Row], bool | None]) -> None:
    answers, seconds = [], []
    for row in rows:
        start = time.perf_counter()
        answers.append(decide(row))
        seconds.append(time.perf_counter() - start)
    decided = [row["id"] for row, answer in zip(rows, answers, strict=True) if answer is not None]
    wrong = sum(map(operator.is_, answers, (not row["truth"] for row in rows)))
    paper = sum(name.startswith("rrt") for name in decided)
    print(f"| {tool} | {len(decided)} | {paper} | {wrong} | {statistics.median(seconds):.3f} |", flush=True)


def compare(path: Path, with_others: bool) -> None:
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    verdicts = {}

    def ours(row: Row) -> bool | None:
        options = {key: row[key] for key in ("let", "integer", "order_in", "ignore_logs") if key in row}
        verdicts[row["id"]] = found = sgld_theory.prove(
            row["claim"], row["assume"], timeout=SECONDS, cache=False, **options
        )
        return None if found.verdict == "unknown" else bool(found)

    print(f"\n{path.name}: {len(rows)} claims, {SECONDS} s each\n")
    print("| | Decided | Of them, from the paper | Wrong | Median seconds |\n|---|---|---|---|---|")
    show("sgld-theory", rows, ours)
    for key in "kind", "level":
        asked = Counter(row[key] for row in rows if key in row)
        decided = Counter(row.get(key) for row in rows if verdicts[row["id"]].verdict != "unknown")
        if asked and "let" in rows[0]:
            print(f"| By {key} | {', '.join(f'{x}: {decided[x]} of {n}' for x, n in asked.items())} |")
    if with_others and not any("order_in" in row or "let" in row for row in rows):
        by_sympy({"claim": "exp(x) >= y", "assume": ["x > y"]})  # so that no fork pays for its imports
        show(f"SymPy {sympy.__version__}", rows, lambda row: within_time(partial(by_sympy, row)))
        for tool, unsat in (
            (f"z3 {z3.get_version_string()}", z3_unsat),
            (f"cvc5 {cvc5.__version__}", cvc5_unsat),
        ):
            show(tool, rows, lambda row, unsat=unsat: within_time(partial(unsat, smt_query(row))))
    checks = Counter(
        next(
            (
                x
                for both in (True, False)
                if (x := within_time(partial(cvc5_unsat, query, both), 10)) is not None
            ),
            None,
        )
        for query in dict.fromkeys(query for verdict in verdicts.values() for query in verdict.queries)
    )
    print(
        f"\nUnknown: {', '.join(name for name, x in verdicts.items() if x.verdict == 'unknown') or 'none'}."
    )
    print(
        f"cvc5 confirms {checks[True]} queries, contradicts {checks[False]} and leaves {checks[None]} open."
    )


if __name__ == "__main__":
    bundled = sorted(path for path in CLAIMS.glob("*.jsonl") if path.stem != "typed")  # the corpus is first
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=bundled)
    for place, path in enumerate(parser.parse_args().files):
        compare(path, with_others=not place)
