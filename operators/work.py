"""What the buttons share: a reason when disabled, and long work beside a live window."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from time import monotonic, sleep
from typing import Any, NoReturn

from bpy.types import Context, Event, Object, Operator

from ..bridge.live import switch
from ..bridge.scene import check_armature
from ..child import Child
from ..core.errors import SurefootError
from ..core.report import Report
from ..job import Job, Steps
from ..numerics import lean_numerics

_TICK = 0.05  # s
_INSTANT = 0.5  # s. Work that is over this soon ends within the click, and shows no progress bar.
_SLICE = 0.1  # s of work in Blender itself, between two looks at the keyboard.
_BEGUN = 0.01  # The least share that is shown of that.
_GLANCE = 0.002  # s between looks at it until then.
_COMPUTING = f"{__name__.rsplit('.', 2)[0]}.computing"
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
    """A job's slow part, in a child process. One runs at a time.

    The child stays for the next job, so only the first waits for it to start.
    """

    running: "Work | None" = None
    _kept: Child | None = None

    def __init__(self, label: str, prepare: Callable[[], Job]) -> None:
        if not (Work._kept and Work._kept.is_alive):
            Work.dismiss()
        # It loads while the scene is read.
        self._child = Work._kept = Work._kept or Child(_COMPUTING)
        self.label, self._job = label, prepare()
        self._child.start(self._job.compute)
        self._rehearsal, self._rehearsed = self._rehearse(), 0.0
        self._finish: Callable[[], Report] | None = None
        Work.running = self

    @property
    def share(self) -> float:
        return self._rehearsed or self._child.share

    @property
    def status(self) -> str:
        doing = ", posing the rig" * bool(self._rehearsed)
        return f"{self.label}{doing}" + (f" {self.share:.0%}" if self.share else "")

    def has_computed(self, within: float) -> bool:
        deadline = monotonic() + within
        while not (self._finish or self._rehearsed or self._child.is_done):
            if monotonic() >= deadline:
                return False
            sleep(_GLANCE)
        return True

    def is_done(self, within: float = 0.0) -> bool:
        """Once the child is, each call also gets on with the job's rehearsal."""
        deadline = monotonic() + within
        if not self.has_computed(within):
            return False
        deadline = max(deadline, monotonic() + _SLICE)
        with lean_numerics():
            for share in self._rehearsal:
                self._rehearsed = max(share, _BEGUN)
                if monotonic() >= deadline:
                    return False
        return True

    def finish(self) -> Report:
        Work.running = None
        assert self._finish
        return self._finish()

    def _rehearse(self) -> Steps[None]:
        """A failure is kept for `finish` to raise."""
        try:
            ready = yield from self._job.rehearsing(self._child.result())
            self._finish = partial(self._job.finish, ready)
        except Exception as error:
            self._finish = partial(_fail, error)

    @staticmethod
    def dismiss() -> None:
        """End the child, and with it any work that is under way."""
        if Work.running:
            Work.running._rehearsal.close()
        if Work._kept:
            Work._kept.stop()
        Work.running = Work._kept = None


def _fail(error: Exception) -> NoReturn:
    raise error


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
            check_armature(armature)
            reason = busy() or cls.obstacle(armature)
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
        self.remember(armature, report)
        self.tell("WARNING" if report.problems else "INFO", report.summary())
        return {"FINISHED"}

    def remember(self, armature: Object, report: Report) -> None:
        armature.surefoot.report.remember(report)

    def refuse(self, armature: Object, error: SurefootError) -> set[str]:
        armature.surefoot.report.error = str(error)
        self.tell("ERROR", str(error))
        return {"CANCELLED"}

    def tell(self, kind: str, message: str) -> None:
        self.report({kind}, message)


class JobOperator(CharacterOperator):
    """From a button it shows progress and stops on Esc. From a script it runs here, to its end."""

    def prepare(self, armature: Object) -> Job:
        raise NotImplementedError

    def character(self, context: Context) -> Object:
        return context.scene.surefoot.armature

    def run(self, armature: Object) -> Report:
        return self.prepare(armature).run()

    def execute(self, context: Context) -> set[str]:
        armature = self.character(context)
        return self.attempt(armature, lambda: self.run(armature))

    def invoke(self, context: Context, _event: Event) -> set[str]:
        self._armature = armature = self.character(context)
        try:
            self._work = Work(self.bl_label, lambda: self.prepare(armature))
        except SurefootError as error:
            return self.refuse(armature, error)
        if self._is_done(within=_INSTANT):
            return self.attempt(armature, self._work.finish)
        self._timer = context.window_manager.event_timer_add(_TICK, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        work = self._work
        if event.type == "ESC" or work is not Work.running:
            self.cancel(context)
            self.report({"INFO"}, "Stopped. Nothing was changed")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH" if event.type.startswith(_LOOKING) else "RUNNING_MODAL"}
        if not self._is_done():
            _show_status(context, f"Surefoot: {work.status}. Esc stops it")
            return {"PASS_THROUGH"}
        self._stop_watching(context)
        return self.attempt(self._armature, work.finish)

    def cancel(self, context: Context) -> None:
        """Blender calls this too, when it loads a file or closes the window."""
        Work.dismiss()
        self._stop_watching(context)

    def at_work(self, armature: Object) -> AbstractContextManager[None]:
        """What holds while the job does anything in Blender."""
        return nullcontext()

    def _is_done(self, within: float = 0.0) -> bool:
        deadline = monotonic() + within
        if not self._work.has_computed(within):
            return False
        with self.at_work(self._armature):
            return self._work.is_done(deadline - monotonic())

    def _stop_watching(self, context: Context) -> None:
        context.window_manager.event_timer_remove(self._timer)
        _show_status(context, None)


def busy() -> str | None:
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


CLASSES = ()


def unregister() -> None:
    Work.dismiss()
