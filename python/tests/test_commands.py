import json
import os
import pickle
import signal
import threading
import time
from pathlib import Path

import polya
import pytest

ROOT = Path(__file__).parents[2]
JUGS = 'use "jugs"\nproblem p: jugs { Jug = [a, b]; capacity = {a: 3 l, b: 5 l}; target = 4 l }'
ENDLESS = "space up { state n: int = 0; operator go(by: [-2, 2]) { n += by }; goal n == 7 }"


def test_solve_and_validate():
    report = polya.solve(JUGS)
    assert (report.status, report.cost, report.optimal, report.steps[0].operator) == ("solved", 6, True, "fill")
    assert pickle.loads(pickle.dumps(report)).to_dict() == report.to_dict()
    assert polya.validate(JUGS, plan=report).status == "ok"
    assert polya.validate(JUGS, plan=["(pour a b)"]).failed_step == 1
    assert polya.solve(JUGS, set={"capacity": {"a": "2 l", "b": "6 l"}, "target": "3 l"}).status == "unsolvable"
    assert polya.solve(ROOT / "examples/pails.txt").cost == 8
    assert polya.check(JUGS).status == "ok"


def test_bad_input():
    assert "Cannot read" in polya.solve("no such file here.space").message
    assert polya.solve("space s { goal x }").diagnostics[0].column == 16
    with pytest.raises(ValueError, match="memory_limit"):
        polya.solve(JUGS, memory_limit="lots")


def test_a_notebook_gets_text_and_not_markup():
    html = polya.solve('space s { state b: bool = False; operator go() "<img>" { b = True }; goal b }')._repr_html_()
    assert "&lt;img&gt;" in html and "<table>" in html and "<img" not in html


def test_a_callable_is_the_model():
    prompts = []

    def model(prompt):
        prompts.append((prompt, threading.current_thread()))
        return "```\nproblem p { state n: 0..3 = 0; operator up() { require n < 3; n += 1 }; goal n == 3 }\n```"

    report = polya.formulate("Count from zero up to three by ones.", model, analysis="one-shot")
    assert polya.solve(report.space).cost == 3
    assert "Count from zero" in prompts[0][0] and prompts[0][1] is threading.current_thread()
    with pytest.raises(ZeroDivisionError):
        polya.solve("Count from zero up to three by ones.", model=lambda _: 1 / 0)


def test_other_threads_run_and_ctrl_c_stops_the_search():
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        polya.solve(ENDLESS, time_limit=60, memory_limit="8G")
    assert time.monotonic() - start < 30


def test_an_agent_acts_in_a_python_environment():
    class Valve:
        turns = 0

        def observe(self):
            return {"open": self.turns > 1}

        def perform(self, action):
            self.turns += action.operator == "turn"
            return None if self.turns > 1 else "stuck"

    valve = Valve()
    run = polya.act("space v { state open: bool = False; operator turn() { open = True }; goal open }", valve)
    assert (run.status, valve.turns) == ("ok", 2)
    assert any("stuck" in entry.text for entry in run.trace)


def test_assess_and_talk():
    assert polya.assess(JUGS, formulas=["E F amount[b] == 4 l"]).formulas[0].holds is True
    assert polya.talk("warehouse", ["Where is the green crate?"]).turns[0].reply == "In the dock."


def test_a_soar_agent_reads_input_and_gives_commands(tmp_path):
    rules = tmp_path / "my agent.soar"
    rules.write_text("""
        sp {propose (state <s> ^io.input-link.room.degrees < 20) --> (<s> ^operator <o> +) (<o> ^name heat)}
        sp {apply (state <s> ^operator.name heat ^io.output-link <out>) --> (<out> ^heat.by 2)}
        sp {tidy (state <s> ^operator ^io.output-link <out>) (<out> ^heat <h>) (<h> ^status complete) --> (<out> ^heat <h> -)}
        sp {done (state <s> ^io.input-link.room.degrees {<d> >= 20}) --> (write (exec shout <d>)) (halt)}
    """)
    room = {"degrees": 15}

    def output(name, command):
        assert name == "heat"
        room["degrees"] += command["by"]

    agent = polya.SoarAgent(rules, input=lambda: {"room": room}, output=output, functions={"shout": lambda d: d + "!"})
    for _ in range(2):
        run = agent.run(20)
        assert (run.stop, run.text, room["degrees"]) == ("halt", "21!", 21)
        agent.execute("soar init")
        room["degrees"] = 17
    with pytest.raises(ValueError):
        agent.execute("sp {broken")


def test_a_batch_resumes(tmp_path):
    jobs = tmp_path / "jobs.jsonl"
    jobs.write_text(json.dumps({"text": JUGS, "sweep": {"set.target": ["1 l", "6 l"]}}))
    assert polya.batch(jobs).statuses == {"solved": 1, "unsolvable": 1}
    assert polya.batch(jobs).reused == 2
