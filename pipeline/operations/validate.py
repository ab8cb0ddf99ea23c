"""Checking a whole plan."""

from pathlib import Path

from scorewright.pipeline.inputs.plans import PlanReport, open_plan, report_on


def validate(input_path: Path) -> PlanReport:
    """List every error and warning in a plan, and the bars that remain.

    Args:
        input_path: A plan, or its working directory.
    """
    path, _, compiled = open_plan(input_path)
    return report_on(path, compiled, compiled.problems)
