"""The last bake's report."""

from bpy.types import Context

from .sidebar import CharacterPanel, paragraph

_MOST_PROBLEMS = 8


class SUREFOOT_PT_report(CharacterPanel):
    bl_label = "Last Bake"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and bool(context.scene.surefoot.armature.surefoot.report)

    def draw(self, context: Context) -> None:
        layout, report = self.layout, context.scene.surefoot.armature.surefoot.last_report()
        paragraph(layout, context, report.summary(), "INFO" if report.problems else "CHECKMARK")
        for note in report.notes:
            paragraph(layout, context, note, "INFO")
        for problem in report.problems[:_MOST_PROBLEMS]:
            paragraph(layout, context, f"Frame {problem.frame}: {problem.message}", "ERROR")
        if len(report.problems) > _MOST_PROBLEMS:
            layout.label(text=f"and {len(report.problems) - _MOST_PROBLEMS} more", icon="BLANK1")


CLASSES = (SUREFOOT_PT_report,)
