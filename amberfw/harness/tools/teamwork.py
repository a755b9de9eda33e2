"""Organising work: a plan, and a sub-agent."""

from pydantic import Field

from amberfw.harness.tools.base import Arguments, Context, PlanItem, Tool


class Plan(Tool):
    """Set your plan, or update it as you go. Give the whole list each time."""

    kind = "plan"

    class Input(Arguments):
        items: list[PlanItem]

    def run(self, given: Input, context: Context) -> str:
        context.plan = given.items
        return "\n".join(map(str, given.items)) or "The plan is empty."


class Delegate(Tool):
    """Hand a task to a sub-agent and get its report. It has your files, but not your memory."""

    kind = "delegate"

    class Input(Arguments):
        task: str = Field(min_length=1, description="All that it needs to know")

    def run(self, given: Input, context: Context) -> str:
        return context.delegate(given.task) or "The sub-agent gave no report."
