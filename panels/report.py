"""The last report."""

from typing import Any

from bpy.types import Context, UILayout, UIList

from ..bridge.tags import ADRIFT
from ..operators.report import NO_STEP, ProblemSettings
from .sidebar import CharacterPanel, paragraph

_ROWS = 4


class SUREFOOT_UL_problems(UIList):
    def draw_item(
        self,
        _context: Context,
        layout: UILayout,
        _data: Any,
        problem: ProblemSettings,
        _icon: int,
        _owner: Any,
        _name: str,
    ) -> None:
        row = layout.split(factor=0.6)
        row.label(text=f"Frame {problem.frame}", icon="ERROR")
        row.label(text="" if problem.step == NO_STEP else f"Step {problem.step + 1}")


class SUREFOOT_PT_report(CharacterPanel):
    bl_label = "Report"

    @classmethod
    def poll(cls, context: Context) -> bool:
        if not super().poll(context):
            return False
        report = context.scene.surefoot.armature.surefoot.report
        return bool(report.summary or report.error)

    def draw(self, context: Context) -> None:
        layout, report = self.layout, context.scene.surefoot.armature.surefoot.report
        if report.error:
            layout.alert = True
            paragraph(layout, context, report.error, "CANCEL")
            return
        paragraph(layout, context, report.summary, "INFO" if report.problems else "CHECKMARK")
        for note in report.notes.splitlines():
            paragraph(layout, context, note, "INFO")
        if ADRIFT in context.scene.surefoot.armature:
            layout.operator("surefoot.carry_polish", icon="NLA")
        if problems := report.problems:
            rows = min(len(problems), _ROWS)
            layout.template_list(
                "SUREFOOT_UL_problems", "", report, "problems", report, "active_problem", rows=rows
            )
            is_picked = report.active_problem in range(len(problems))
            text = problems[report.active_problem].message if is_picked else "Click one to see it"
            paragraph(layout, context, text, "ERROR" if is_picked else "RESTRICT_SELECT_OFF")


CLASSES = (SUREFOOT_UL_problems, SUREFOOT_PT_report)
