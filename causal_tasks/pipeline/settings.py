"""The one model behind the Python keywords, the command's options and the Prefect form."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from causal_tasks.errors import InputError
from causal_tasks.graph import Knowledge
from causal_tasks.methods import METHODS
from causal_tasks.pipeline.questions import Question, parse_questions
from causal_tasks.pipeline.validation import validate

if TYPE_CHECKING:  # a type checker cannot follow a Literal that is built from a table
    Method = str
else:
    Method = Literal["auto", *METHODS]
Test = Literal["auto", "fisher-z", "g-squared", "mixed", "kernel", "rank"]
Groups = dict[str, list[str]]
Alpha = Annotated[
    float, Field(gt=0, lt=1, description="The error rate of each test. Lower draws fewer edges.")
]
Seed = Annotated[int, Field(ge=0, description="Fixes every random choice.")]
Scheduler = Annotated[
    str | None,
    Field(description="A Dask scheduler, such as tcp://host:8786, in place of local threads."),
]
Threads = Annotated[
    int | None, Field(ge=1, le=1024, description="Local threads to use; by default, one per core.")
]

# The settings that may name a file.
FILE_SETTINGS = ("knowledge", "groups", "paired")


def forgive_spelling(word: object) -> object:
    return word.strip().lower().replace("_", "-") if isinstance(word, str) else word


class Settings(BaseModel):
    """How to analyse one table."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    method: Method = Field(
        default="auto", description="The method of discovery; auto picks from the data."
    )
    alpha: Alpha = 0.01
    test: Test = Field(
        default="auto", description="The test of PC and FCI; auto picks from the column types."
    )
    lags: int | None = Field(
        default=None,
        ge=1,
        description="The longest lag that var-lingam tries, in rows; by default the data choose.",
    )
    knowledge: Knowledge | str | None = Field(
        default=None,
        description="Tiers, required and forbidden edges, or a JSON or TOML file of them.",
    )
    abstraction: Literal["auto", "cluster", "none"] = Field(
        default="auto", description="Whether to work in clusters; auto does where they pay."
    )
    groups: Groups | str | None = Field(
        default=None,
        description="Each cluster's name with its columns, or a JSON or TOML file of them.",
    )
    paired: str | None = Field(
        default=None,
        description="A table of rows that hold the analysed columns and abstract variables too.",
    )
    bootstrap: int = Field(
        default=0,
        ge=0,
        le=100_000,
        description="Resamples to run, which give each edge a confidence.",
    )
    time_limit: float | None = Field(
        default=None,
        gt=0,
        allow_inf_nan=False,
        description="Seconds for the search and the bootstrap. A result cut short says so.",
    )
    seed: Seed = 0
    columns: list[str] = Field(default=[], description="Analyse only these columns.")
    exclude: list[str] = Field(default=[], description="Leave these columns out.")
    categorical: list[str] = Field(default=[], description="Treat these columns as categories.")
    continuous: list[str] = Field(default=[], description="Treat these columns as numbers.")
    questions: list[Question] = Field(
        default=[], description="Effects, probabilities and the like, to answer in the report."
    )
    scheduler: Scheduler = None
    threads: Threads = None

    _spelling = field_validator("method", "test", "abstraction", mode="before")(forgive_spelling)

    @field_validator("bootstrap", mode="before")
    @classmethod
    def _refuse_true(cls, count: object) -> object:
        if count is True:
            raise ValueError("it should be a number of resamples, such as 100")
        return count

    @field_validator("time_limit", mode="before")
    @classmethod
    def _refuse_truth(cls, seconds: object) -> object:
        if isinstance(seconds, bool):
            raise ValueError("it should be a number of seconds, such as 600")
        return seconds

    @field_validator("columns", "exclude", "categorical", "continuous", mode="before")
    @classmethod
    def _list_names(cls, names: object) -> list[str]:
        return _as_list(names)

    @field_validator("questions", mode="before")
    @classmethod
    def _parse_questions(cls, tables: object) -> list[Question]:
        return parse_questions(tables)

    @field_validator("knowledge", mode="before")
    @classmethod
    def _choose_form(cls, knowledge: object) -> object:
        """Left to the union, one fault would be reported once for each of its members."""
        if isinstance(knowledge, os.PathLike):
            return os.fspath(knowledge)
        if knowledge is None or isinstance(knowledge, str):
            return knowledge
        return validate(Knowledge, knowledge, path=("knowledge",))

    @field_validator("groups", mode="before")
    @classmethod
    def _choose_form_of_groups(cls, groups: object) -> object:
        if isinstance(groups, os.PathLike):
            return os.fspath(groups)
        return groups if groups is None or isinstance(groups, str) else parse_groups(groups)

    @field_validator("paired", mode="before")
    @classmethod
    def _require_rows(cls, paired: object) -> object:
        if isinstance(paired, Mapping) and "fingerprint" in paired:
            raise InputError(
                "A stored run keeps only the name and fingerprint of its paired rows. "
                "Give the rows themselves as 'paired'."
            )
        return os.fspath(paired) if isinstance(paired, os.PathLike) else paired

    @model_validator(mode="after")
    def _allow_one_way_to_clusters(self) -> Self:
        given = [name for name in ("groups", "paired") if getattr(self, name) is not None]
        if len(given) > 1:
            raise InputError("Both 'groups' and 'paired' say what the clusters are. Give only one.")
        if given and self.abstraction == "none":
            raise InputError(
                f"{given[0]!r} asks for clusters, but 'abstraction' is 'none'. Drop one of the two."
            )
        return self


def parse_groups(groups: object) -> Groups:
    """Groups from a mapping or a file's table.

    >>> parse_groups({"engine": ("rpm", "torque"), 2: "speed"})
    {'engine': ['rpm', 'torque'], '2': ['speed']}
    """
    shape = 'as in {"engine": ["rpm", "torque"]}'
    if not isinstance(groups, Mapping) or not groups:
        raise InputError(f"The groups must map each group's name to its columns, {shape}.")
    parsed = {}
    for name, members in groups.items():
        parsed[str(name)] = _as_list(members)
        if isinstance(members, Mapping) or not parsed[str(name)]:
            raise InputError(f"The group {name!r} must list its columns, {shape}.")
    return parsed


def _as_list(names: object) -> list[str]:
    if names is None:
        return []
    if isinstance(names, str) or not isinstance(names, Iterable):
        return [str(names)]
    return [str(name) for name in names]


def parse_settings(values: Mapping[str, object]) -> Settings:
    """Settings from keywords, options or a file's table.

    >>> parse_settings({"method": "LiNGAM", "exclude": "id"}).exclude
    ['id']
    >>> parse_settings({"alhpa": 0.05})
    Traceback (most recent call last):
    causal_tasks.errors.InputError: There is no option 'alhpa'. Did you mean 'alpha'?
    """
    return validate(Settings, values)
