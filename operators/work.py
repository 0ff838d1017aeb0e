"""What the buttons share: a reason when disabled, and long work beside a live window."""

from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Any

from bpy.types import Context, Event, Object, Operator

from ..bridge.live import switch
from ..bridge.scene import check_character
from ..core.errors import SurefootError
from ..core.report import Report
from ..job import Job

_TICK = 0.1  # s
# While work runs, the view may be moved. Nothing may be edited, since the result would be stale.
_LOOKING = (
    "MOUSEMOVE",
    "INBETWEEN",
    "MIDDLEMOUSE",
    "WHEEL",
    "TRACKPAD",
    "NDOF",
    "NUMPAD",
    "WINDOW",
)


def reporting(execute: Callable[[Any, Context], set[str]]) -> Callable[[Any, Context], set[str]]:
    """Show an operator's bad input as an error, and cancel it."""

    def guarded(operator: Operator, context: Context) -> set[str]:
        try:
            return execute(operator, context)
        except SurefootError as error:
            operator.report({"ERROR"}, str(error))
            return {"CANCELLED"}

    return guarded


class Work:
    """A job's slow part, on a thread of its own. One runs at a time."""

    running: "Work | None" = None

    def __init__(self, label: str, job: Job) -> None:
        self.label, self.job, self.share, self._cancelled = label, job, 0.0, False
        threads = ThreadPoolExecutor(1)
        self.future: Future[Any] = threads.submit(job.compute, self._progress)
        threads.shutdown(wait=False)
        Work.running = self

    def end(self) -> None:
        """The thread stops when it next reports progress."""
        self._cancelled, Work.running = True, None

    def _progress(self, share: float) -> None:
        if self._cancelled:
            raise CancelledError
        self.share = share


class CharacterOperator(Operator):
    """Acts on the character that the sidebar shows."""

    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def obstacle(cls, armature: Object) -> str | None:
        """Why this button cannot be used now, if it cannot."""
        return None

    @classmethod
    def poll(cls, context: Context) -> bool:
        armature = context.scene.surefoot.armature
        try:
            check_character(armature)
            reason = _busy() or cls.obstacle(armature)
        except SurefootError as error:
            reason = str(error)
        if reason:
            cls.poll_message_set(reason)
        return not reason

    def attempt(self, armature: Object, work: Callable[[], Report]) -> set[str]:
        """Do something that gives a report, and show that or the error."""
        try:
            report = work()
        except SurefootError as error:
            return self.refuse(armature, error)
        armature.surefoot.report.remember(report)
        self.report({"WARNING" if report.problems else "INFO"}, report.summary())
        return {"FINISHED"}

    def refuse(self, armature: Object, error: SurefootError) -> set[str]:
        armature.surefoot.report.error = str(error)
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}


class JobOperator(CharacterOperator):
    """From a button it shows progress and stops on Esc. From a script it runs to its end."""

    def prepare(self, armature: Object) -> Job:
        raise NotImplementedError

    def is_long(self, armature: Object) -> bool:
        return True

    def execute(self, context: Context) -> set[str]:
        armature = context.scene.surefoot.armature
        return self.attempt(armature, lambda: self.prepare(armature).run())

    def invoke(self, context: Context, _event: Event) -> set[str]:
        self._armature = armature = context.scene.surefoot.armature
        if not self.is_long(armature):
            return self.execute(context)
        try:
            self._work = Work(self.bl_label, self.prepare(armature))
        except SurefootError as error:
            return self.refuse(armature, error)
        self._timer = context.window_manager.event_timer_add(_TICK, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        work = self._work
        if event.type == "ESC":
            self.cancel(context)
            self.report({"INFO"}, "Stopped. Nothing was changed")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH" if event.type.startswith(_LOOKING) else "RUNNING_MODAL"}
        if not work.future.done():
            _show_status(context, f"Surefoot: {work.label} {work.share:.0%}. Esc stops it")
            return {"PASS_THROUGH"}
        self.cancel(context)
        return self.attempt(self._armature, lambda: work.job.finish(work.future.result()))

    def cancel(self, context: Context) -> None:
        """Blender calls this too, when it loads a file or closes the window."""
        self._work.end()
        context.window_manager.event_timer_remove(self._timer)
        _show_status(context, None)


def _busy() -> str | None:
    if Work.running:
        return "Surefoot is at work. Press Esc to stop it"
    return "Turn Live off first" if switch.running() else None


def _show_status(context: Context, text: str | None) -> None:
    if context.workspace:
        context.workspace.status_text_set(text)
    for area in context.screen.areas if context.screen else ():
        for region in area.regions:
            if region.type == "UI":
                region.tag_redraw()
