"""Holds the three expected values of seeded random tables to Storm's.

Usage: assess_storm.py POLYA [SEEDS]. Needs `pip install stormpy==2.0.0`.
"""

import json
import random
import subprocess
import sys
import tempfile
from fractions import Fraction
from pathlib import Path
from typing import Any

import stormpy  # type: ignore[import-untyped]
import stormpy.pomdp  # type: ignore[import-untyped]

# Added to every reward, since Storm takes no negative ones.
SHIFT = 5
COMMANDS = ["null", "c1", "c2"]


def table(seed: int) -> dict[str, Any]:
    """States, percepts and memories are named by their numbers."""
    rng = random.Random(seed)

    def names(least: int, most: int) -> list[str]:
        return [str(at) for at in range(rng.randint(least, most))]

    states, moves, lucks, noises = names(4, 8), names(2, 4), names(1, 3), names(1, 2)
    percepts, memories = names(2, 3), names(1, 3)
    body = {
        "effects": {command: rng.choice(moves) for command in COMMANDS},
        "see": {state: {noise: rng.choice(percepts) for noise in noises} for state in states},
    }
    rules = {m: {p: [rng.choice(COMMANDS), rng.choice(memories)] for p in percepts} for m in memories}
    return {
        "states": states,
        "moves": moves,
        "init": {state: rng.randint(1, 5) for state in rng.sample(states, 3)},
        "luck": {luck: rng.randint(1, 5) for luck in lucks},
        "noise": {noise: rng.randint(1, 5) for noise in noises},
        "next": {s: {move: {luck: rng.choice(states) for luck in lucks} for move in moves} for s in states},
        "task": {"kind": "reach", "goal": states[:1], "avoid": [], "deadline": None},
        "reward": {state: rng.randint(-SHIFT, 9) for state in states},
        "horizon": rng.randint(2, 4),
        "bodies": {"body": body},
        "agents": {"agent": {"body": "body", "controller": {"start": "0", "table": rules}}},
    }


def prism(system: dict[str, Any], kind: str) -> str:
    """Phase 0 draws a start, 1 a percept and 2 a successor. Only a DTMC follows the controller."""
    body, horizon = system["bodies"]["body"], system["horizon"]

    def draw(key: str, variable: str, values: dict[str, str], rest: str) -> str:
        total = sum(system[key].values())
        return " + ".join(f"{w}/{total}:({variable}'={values[name]})&{rest}" for name, w in system[key].items())

    def act(guard: str, state: str, command: str, memory: str) -> str:
        rest = f"(m'={memory})&(t'=t+1)&(phase'=1)"
        successors = draw("luck", "s", system["next"][state][body["effects"][command]], rest)
        return f"[{command}] phase=2 & t<{horizon} & s={state}{guard} -> {successors};"

    starts = draw("init", "s", {state: state for state in system["init"]}, "(phase'=1)")
    lines = [kind, "observables phase, t, o endobservables" if kind == "pomdp" else "", "module world"]
    lines += [f"phase:[0..2]; t:[0..{horizon}]; s:[0..9]; o:[0..9]; m:[0..9];", f"[] phase=0 -> {starts};"]
    for state in system["states"]:
        percepts = draw("noise", "o", body["see"][state], "(phase'=2)")
        lines.append(f"[] phase=1 & s={state} -> {percepts};")
        if kind == "dtmc":
            for memory, row in system["agents"]["agent"]["controller"]["table"].items():
                lines += [act(f" & m={memory} & o={percept}", state, *rule) for percept, rule in row.items()]
        else:
            lines += [act("", state, command, "0") for command in COMMANDS]
    lines += [f"[] phase=2 & t={horizon} -> true;", "endmodule", f'label "end" = phase=2 & t={horizon};', "rewards"]
    lines += [f"phase=1 & t>0 & s={state}: {reward + SHIFT};" for state, reward in system["reward"].items()]
    return "\n".join([*lines, "endrewards"])


def storm(system: dict[str, Any], kind: str, path: Path) -> tuple[Fraction, Fraction]:
    """Storm's value and how far off it may be: POMDPs are solved in floating point."""
    path.write_text(prism(system, kind))
    program = stormpy.parse_prism_program(str(path))
    query = stormpy.parse_property(f'R{"" if kind == "dtmc" else "max"}=? [F "end"]', program)
    shift = SHIFT * system["horizon"]
    if kind != "pomdp":
        model = stormpy.build_model[stormpy.Rational](program, query)
        value = stormpy.model_checking(model, query).get_value(model.initial_states[0])
        return Fraction(str(value)) - shift, Fraction(0)
    options = stormpy.BuilderOptions([query.get_raw_formula()])
    options.set_build_choice_labels()
    result = stormpy.pomdp.verify_with_belief_unfolding(stormpy.build_model(program, options=options), query)
    return Fraction(result.value) - shift, Fraction(1, 10**6)


def main(polya: str, seeds: int) -> None:
    kinds = {"expected_success": "dtmc", "expected_perceptiveness": "pomdp", "expected_capability": "mdp"}
    distinct = 0
    for seed in range(seeds):
        system = table(seed)
        command = [polya, "assess", "-", "--json", "--only", ",".join(kinds)]
        done = subprocess.run(command, input=json.dumps(system), capture_output=True, text=True, check=True)
        ours = json.loads(done.stdout)["agents"]["agent"]
        distinct += len(set(ours.values())) == 3
        with tempfile.TemporaryDirectory() as folder:
            for name, kind in kinds.items():
                theirs, slack = storm(system, kind, Path(folder) / "model.prism")
                if abs(Fraction(ours[name]) - theirs) > slack:
                    sys.exit(f"seed {seed}: {name} is {ours[name]}, but Storm says {float(theirs)}")
    assert distinct, "no table told the three values apart"
    print(f"Storm: {3 * seeds} expected values agree; all three differ in {distinct} of {seeds} tables")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 25)
