"""The part of `tellstream replay` that analyses here, and sends the predictions wherever the options say."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ...models.base.model import Model, ModelError
from ...schemas.learning import Promotion
from ...schemas.privacy import ALL_PRIVATE
from ...streams.archives.reading import Archives
from ...streams.archives.source import Batch
from ...streams.archives.tally import Tally
from ...streams.files import STANDARD_STREAM, atomic_output
from ...streams.replay.outputs import Write, open_output
from ...streams.replay.replayer import Replayer, Runner
from ...streams.replay.sifting import accepted
from ...streams.replay.spool import Spool
from ..terminal.reading import counted, is_screen, progress, say, stored_size
from .archive_options import NothingDone
from .options import Failure, cores
from .warm_up import warm_up

_TRANSCRIPT_UP_TO_BYTES = 8 * 1024


@dataclass
class Analysis:
    """The command's options. `live` means that events come slowly enough to be watched."""

    model: Model
    model_folder: Path | None
    output: Path | None
    report: Path | None
    line_numbers: bool
    transcript: bool
    jobs: int
    learn: bool
    save_model: Path | None
    live: bool

    def run(self, batches: Iterator[Batch], archives: Archives, files: Sequence[Path]) -> int:
        """Returns the number of predictions. If there are none, no output is touched."""
        warm_up(self.model)
        models = {self.model.version: self.model}
        tally, count = archives.tally, 0
        on_terminal = sys.stdout.isatty() and not self.output and self.report != STANDARD_STREAM
        transcript = on_terminal and (self.transcript or self.live or stored_size(files) <= _TRANSCRIPT_UP_TO_BYTES)
        with suppress(NothingDone), ExitStack() as stack:
            runner = self._runner(stack, models)
            writers = self._writers(stack, on_terminal, transcript, models, files, tally)
            with progress(batches, archives, files, wanted=not (transcript or is_screen(self.output))) as batches:
                for batch, outcomes in runner.run(batches):
                    if (batch := accepted(batch, outcomes, tally)).events:
                        count += len(batch.events)
                        for write in writers:
                            write(batch)
            for game in runner.all_private():
                tally.note(f"game {game}", None, ALL_PRIVATE)
            if not count:
                raise NothingDone
        return count

    def _runner(self, stack: ExitStack, models: dict[str, Model]) -> Runner:
        if self.learn:
            return stack.enter_context(self._learning(models))
        if (jobs := self.jobs or cores()) == 1:
            return stack.enter_context(closing(Replayer(self.model)))
        from ...streams.replay.parallel import ParallelReplayer

        return stack.enter_context(closing(ParallelReplayer(self.model, jobs)))

    @contextmanager
    def _learning(self, models: dict[str, Model]) -> Iterator[Runner]:
        from ...streams.replay.learning import LearningReplayer

        def promoted(promotion: Promotion) -> None:
            models[promotion.version] = replayer.learner.serving
            say(f"New games now get model {promotion.version} in place of {promotion.previous} ({promotion.reason}).")

        try:
            replayer = LearningReplayer(self.model, self.model_folder, promoted)
        except ModelError as error:
            raise Failure(str(error)) from None
        if self.save_model:
            self.save_model.mkdir(parents=True, exist_ok=True)
        with closing(replayer):
            yield replayer
            lessons = ", ".join(f"{standing.task} {standing.lessons:,}" for standing in replayer.learner.standings())
            say(f"Lessons so far: {lessons}; {counted(len(models) - 1, 'promotion')} in this run.")
            if self.save_model:
                replayer.save(self.save_model)
                say(f"Saved model {replayer.learner.serving.version}; go on from it with --model {self.save_model}.")

    def _writers(
        self,
        stack: ExitStack,
        on_terminal: bool,
        transcript: bool,
        models: dict[str, Model],
        files: Sequence[Path],
        tally: Tally,
    ) -> list[Write]:
        """Each is opened before any work is done, so that a bad name is known at once."""
        writers: list[Write] = []
        if self.output or not (on_terminal or self.report == STANDARD_STREAM):
            output = open_output(self.output or STANDARD_STREAM, predictions=True, always_place=self.line_numbers)
            writers.append(stack.enter_context(output))
        if not (on_terminal or self.report):
            return writers
        spool = stack.enter_context(closing(Spool()))
        writers.append(lambda batch: spool.add(batch.events))
        if self.report:
            stack.enter_context(_report(self.report, spool, models, files, tally))
        if on_terminal:
            from ..terminal.games import games_view

            writers.append(stack.enter_context(games_view(spool.games, models.__getitem__, transcript)))
        return writers


@contextmanager
def _report(path: Path, spool: Spool, models: dict[str, Model], files: Sequence[Path], tally: Tally) -> Iterator[None]:
    from ..server.report import render_report

    with atomic_output(path) as file:
        yield
        title = files[0].name if len(files) == 1 and files[0] != STANDARD_STREAM else counted(len(files), "archive")
        file.writelines(
            part.encode(errors="replace") for part in render_report(spool.games(), models.__getitem__, title, tally)
        )
