"""polya as an engine of unified-planning. Importing this registers it under the name "polya"."""

from __future__ import annotations

from typing import Any

from unified_planning import engines, environment, io, model
from unified_planning.engines.compilers import BoundedTypesRemover

from ._commands import solve

_FEATURES = """ACTION_BASED FLAT_TYPING HIERARCHICAL_TYPING NEGATIVE_CONDITIONS DISJUNCTIVE_CONDITIONS EQUALITIES
    EXISTENTIAL_CONDITIONS UNIVERSAL_CONDITIONS CONDITIONAL_EFFECTS FORALL_EFFECTS INCREASE_EFFECTS DECREASE_EFFECTS
    SIMPLE_NUMERIC_PLANNING GENERAL_NUMERIC_PLANNING INT_FLUENTS REAL_FLUENTS STATIC_FLUENTS_IN_NUMERIC_ASSIGNMENTS
    FLUENTS_IN_NUMERIC_ASSIGNMENTS UNDEFINED_INITIAL_NUMERIC ACTIONS_COST PLAN_LENGTH STATIC_FLUENTS_IN_ACTIONS_COST
    FLUENTS_IN_ACTIONS_COST INT_NUMBERS_IN_ACTIONS_COST REAL_NUMBERS_IN_ACTIONS_COST BOUNDED_TYPES"""


class Engine(engines.Engine, engines.mixins.OneshotPlannerMixin):  # type: ignore[misc]
    """Finds a cheapest plan if the problem has a metric, and otherwise any plan. `params` go to `polya.solve`."""

    def __init__(self, **params: Any) -> None:
        engines.Engine.__init__(self)
        engines.mixins.OneshotPlannerMixin.__init__(self)
        self._params = params

    @property
    def name(self) -> str:
        return "polya"

    @staticmethod
    def supported_kind() -> Any:
        return model.ProblemKind(_FEATURES.split(), version=2)

    @staticmethod
    def supports(problem_kind: Any) -> bool:
        return bool(problem_kind <= Engine.supported_kind())

    @staticmethod
    def satisfies(optimality_guarantee: Any) -> bool:
        return True

    def _solve(self, problem: Any, heuristic: Any = None, timeout: float | None = None, output_stream: Any = None) -> Any:
        statuses, plan, map_back = engines.PlanGenerationResultStatus, None, None
        # Asked for an engine by name, unified-planning only warns of what the engine cannot honour.
        if not self.supports(problem.kind):
            return engines.PlanGenerationResult(statuses.UNSUPPORTED_PROBLEM, None, self.name)
        # PDDL has no bounds on numbers, so they must become conditions.
        if problem.kind.has_bounded_types():
            compiled = BoundedTypesRemover().compile(problem, engines.CompilationKind.BOUNDED_TYPES_REMOVING)
            problem, map_back = compiled.problem, compiled.map_back_action_instance
        writer, has_metric = io.PDDLWriter(problem), bool(problem.quality_metrics)
        params = {"any": not has_metric, "time_limit": timeout or float("inf"), **self._params}
        report = solve(writer.get_domain(), writer.get_problem(), format="pddl", **params)
        if report.plan is not None:
            reader = io.PDDLReader(problem.environment)
            plan = reader.parse_plan_string(problem, "\n".join(report.plan), writer.get_item_named)
            plan = plan.replace_action_instances(map_back) if map_back else plan
            status = statuses.SOLVED_OPTIMALLY if report.optimal and has_metric else statuses.SOLVED_SATISFICING
        elif report.status == "limit":
            known = {"time": statuses.TIMEOUT, "memory": statuses.MEMOUT}
            status = known.get(report.limit or "", statuses.UNSOLVABLE_INCOMPLETELY)
        else:
            status = statuses.UNSOLVABLE_PROVEN if report.status == "unsolvable" else statuses.INTERNAL_ERROR
        if output_stream is not None:
            print(report, file=output_stream)
        log = engines.LogMessage(engines.LogLevel.INFO, str(report))
        return engines.PlanGenerationResult(status, plan, self.name, log_messages=[log])


def register(where: Any = None) -> None:
    """Adds the engine to an environment of unified-planning; by default, the global one."""
    factory = (where or environment.get_environment()).factory
    if "polya" not in factory.engines:
        factory.add_engine("polya", __name__, "Engine")


register()
