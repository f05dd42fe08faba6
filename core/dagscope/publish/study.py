"""An analysis's test and its picture, which the Study page, the command and the exports all show."""

from collections.abc import Sequence
from dataclasses import replace

from dagscope.analysis.document import Analysis
from dagscope.analysis.study_choices import StudyChoices
from dagscope.data.dataset import Dataset
from dagscope.graph.result import Result
from dagscope.inference.association import Association, column_names, design_for, examine
from dagscope.inference.design import groups_of
from dagscope.methods.catalogue import METHODS
from dagscope.publish.brain.pictures import require_picture
from dagscope.publish.brain.scene import Scene, of_test, of_weights
from dagscope.publish.views import Shown


def applicable(choices: StudyChoices, dataset: Dataset) -> StudyChoices:
    """The choices without the columns and groups that the data lacks at present."""
    facts = dataset.domain_facts
    if facts is None or choices.test not in facts:
        return replace(choices, test=None, adjust=(), groups=())
    adjust = tuple(name for name in choices.adjust if name in facts and name != choices.test)
    known = set(choices.groups) <= set(groups_of(facts[choices.test]))
    return replace(choices, adjust=adjust, groups=choices.groups if known else ())


def asked_for(
    choices: StudyChoices,
    dataset: Dataset,
    test: str | None = None,
    adjust: Sequence[str] | str | None = (),
    groups: Sequence[str] | None = None,
    picture: str | None = None,
) -> StudyChoices:
    """The choices with a test and a picture that are asked for by name. What cannot be had is refused."""
    if test is not None:
        plan = design_for(dataset, test, adjust, groups)
        choices = replace(
            choices, test=test, adjust=column_names(adjust), groups=plan.groups if groups else ()
        )
    if picture is not None:
        choices = replace(choices, picture=require_picture(dataset, picture, diagram=test is None))
    return choices


def examined(analysis: Analysis, result: Result) -> Association | None:
    """The analysis's test, if it has one."""
    choices = applicable(analysis.study, result.dataset)
    return None if choices.test is None else examine(result, choices.test, choices.adjust, choices.groups)


def scene_of(analysis: Analysis, result: Result, subject: Association | Shown) -> Scene:
    """What the pictures show of a test, or of the weights of a view."""
    most, remark = analysis.view.most_arrows, "Simulated data. " if analysis.simulated else ""
    if isinstance(subject, Association):
        return of_test(subject, analysis.study.faint_below, most, remark)
    method = METHODS[result.method].label + ("" if result.lam is None else f" at λ = {result.lam:.3g}")
    title = analysis.title if subject.overall else subject.label
    if subject.groups is not None:  # The names of a study's scans would not fit.
        first, second = (analysis.data.nouns.domain.counted(len(group)) for group in subject.groups)
        title = f"Group A ({first}) less group B ({second})"
    return of_weights(result, subject.edges, title, remark + method, most, between=subject.groups is not None)
