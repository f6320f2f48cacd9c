import polya.up  # noqa: F401 (it registers the engine)
import pytest
from unified_planning.shortcuts import (
    Equals,
    Fluent,
    InstantaneousAction,
    IntType,
    OneshotPlanner,
    PlanValidator,
    Problem,
)
from unified_planning.test.examples import get_example_problems


@pytest.mark.parametrize("name", ["robot_loader_adv", "basic_conditional", "basic_with_costs", "counter_to_50"])
def test_its_validator_accepts_the_plan(name):
    problem = get_example_problems()[name].problem
    with OneshotPlanner(name="polya") as planner:
        result = planner.solve(problem)
    assert result.status.name == ("SOLVED_OPTIMALLY" if problem.quality_metrics else "SOLVED_SATISFICING")
    with PlanValidator(name="sequential_plan_validator") as validator:
        assert validator.validate(problem, result.plan).status.name == "VALID"


def test_a_bound_on_a_number_is_kept():
    problem, level, up, down = Problem(), Fluent("level", IntType(0, 3)), *map(InstantaneousAction, ["up", "down"])
    up.add_increase_effect(level, 3)
    down.add_decrease_effect(level, 2)
    problem.add_fluent(level, default_initial_value=0)
    problem.add_actions([up, down])
    problem.add_goal(Equals(level, 2))
    with OneshotPlanner(name="polya") as planner:
        assert planner.solve(problem).status.name == "UNSOLVABLE_PROVEN"


@pytest.mark.filterwarnings("ignore:We cannot establish")
def test_a_temporal_problem_is_refused():
    with OneshotPlanner(name="polya") as planner:
        assert planner.solve(get_example_problems()["matchcellar"].problem).status.name == "UNSUPPORTED_PROBLEM"
