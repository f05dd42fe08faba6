"""Which of the user's words fit the data, by the names of its files and columns."""

from dataclasses import replace

from dagscope.data.dataset import PERSON, Dataset
from dagscope.data.nouns import Noun, Nouns
from dagscope.reading import vocabulary
from dagscope.reading.parsing.dates import has_intervals
from dagscope.reading.plan import Plan

_PEOPLE, _SCANS = Noun("person", "people"), Noun("scan", "scans")
#: What a domain column may be named after.
_RECORDED = ("subject", "participant", "patient", "respondent", "animal", "site", "cohort")
_OCCASIONS = ("session", "visit", "wave", "run", "scan", "trial", "day", "condition", "experiment")
_KINDS_OF_DOMAIN = {word: Noun(word, f"{word}s") for word in (*_RECORDED, *_OCCASIONS)} | {
    "person": _PEOPLE,
    "mouse": Noun("mouse", "mice"),
}
#: Pipelines put one of these words in the name of a file of regions' time series.
_OF_A_SCAN = vocabulary.Names(r"(?:.* )?(?:rois?|bold|ptseries|atlas|parcels?)(?: .*)?")


def with_nouns(dataset: Dataset, plan: Plan | None = None) -> Dataset:
    """The general words stay wherever neither the data nor the plan that read it says what it is."""
    if has_intervals(list(dataset.variables)):
        return replace(dataset, nouns=Nouns(Noun("interval", "intervals"), Noun("day", "days")))
    plan = plan or Plan()
    files = plan.files_of("data")
    are_scans = dataset.variable_facts is not None or (
        bool(files) and all(file.source in _OF_A_SCAN for file in files)
    )
    variable = Noun("region", "regions") if are_scans else Nouns.variable
    return replace(dataset, nouns=Nouns(variable, domain=_domain_noun(dataset, plan, are_scans)))


def _domain_noun(dataset: Dataset, plan: Plan, are_scans: bool) -> Noun:
    if len(dataset.domains) == 1:
        # It may be many people's rows, joined.
        return Nouns.domain
    facts, files, columns = dataset.domain_facts, plan.files_of("data"), plan.named("domain")
    has_people = facts is not None and PERSON in facts
    if has_people and len(set(dataset.people)) < len(dataset.domains):
        # Each person has several: runs, conditions or windows.
        return _SCANS if are_scans else Nouns.domain
    if len(columns) == 1:
        first_word = vocabulary.words(columns[0]).partition(" ")[0]
        if named := _KINDS_OF_DOMAIN.get(first_word):
            return named
    if has_people and (are_scans or plan.files_of("participants") or not columns):
        return _PEOPLE
    return _SCANS if are_scans and len(files) > 1 and not columns else Nouns.domain
