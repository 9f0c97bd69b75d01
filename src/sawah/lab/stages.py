"""A run's networks, from training to the stages that ship."""

from collections.abc import Sequence
from dataclasses import dataclass

from sawah.lab.averaging import averaged
from sawah.lab.distill import train_student
from sawah.lab.head import with_refitted_logits
from sawah.lab.latent import with_latent
from sawah.lab.run import Run, Trained
from sawah.lab.teacher import train_teachers
from sawah.lab.workspace import Example


@dataclass(frozen=True)
class Networks:
    student: Trained
    teachers: Sequence[Trained]

    def at_rehearsal(self) -> "Networks | None":
        student, *teachers = (network.at_rehearsal() for network in (self.student, *self.teachers))
        return Networks(student, list(filter(None, teachers))) if student and teachers[0] else None

    def stages(self, run: Run, examples: Sequence[Example]) -> list[Trained]:
        """The student, then the second stage if there is one, with their heads fitted on these photos."""
        stages = [self.student]
        if run.recipe.second_stage:
            stages.append(with_latent(averaged(run, self.teachers), examples, run.recipe.latent_size))
        return [with_refitted_logits(run, stage, examples) for stage in stages]


def train_networks(run: Run) -> Networks:
    teachers = train_teachers(run)
    return Networks(train_student(run, with_latent(teachers[0], run.train, run.recipe.latent_size)), teachers)
