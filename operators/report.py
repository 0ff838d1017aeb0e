"""The last report, as the sidebar keeps it. Picking a problem goes to it."""

from bpy import props
from bpy.types import Context, PropertyGroup

from ..bridge.editing.footprints import footprints
from ..bridge.scene import select_only
from ..bridge.tags import STEP
from ..core.report import Report

NO_STEP = -1


class ProblemSettings(PropertyGroup):
    __annotations__ = {
        "frame": props.IntProperty(name="Frame", description="The frame on which to look"),
        "step": props.IntProperty(name="Step", description="The footprint's index, or -1"),
        "message": props.StringProperty(name="Message", description="What is doubtful"),
    }


def _go_to_problem(report: "ReportSettings", context: Context) -> None:
    if report.active_problem in range(len(report.problems)):
        problem = report.problems[report.active_problem]
        context.scene.frame_current = problem.frame
        for footprint in footprints(report.id_data):
            if footprint[STEP] == problem.step:
                select_only(footprint)


class ReportSettings(PropertyGroup):
    __annotations__ = {
        "summary": props.StringProperty(name="Summary", description="The figures, in a line"),
        "notes": props.StringProperty(name="Notes", description="What was decided, one a line"),
        "error": props.StringProperty(name="Error", description="Why the last try failed"),
        "problems": props.CollectionProperty(
            type=ProblemSettings, name="Problems", description="Doubtful steps"
        ),
        "active_problem": props.IntProperty(
            name="Problem",
            description="Click to go to its frame and select its footprint",
            options=set(),
            update=_go_to_problem,
        ),
    }

    def remember(self, report: Report) -> None:
        self.summary, self.notes, self.error = report.summary(), "\n".join(report.notes), ""
        self.active_problem = -1
        self.problems.clear()
        for problem in report.problems:
            row = self.problems.add()
            row.frame, row.message = problem.frame, problem.message
            row.step = NO_STEP if problem.step is None else problem.step


CLASSES = (ProblemSettings, ReportSettings)
