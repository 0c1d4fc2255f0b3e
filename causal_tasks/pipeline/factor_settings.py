"""The one model behind the keywords of `represent`, its command's options and its Prefect form."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, field_validator

from causal_tasks.pipeline.settings import (
    Alpha,
    Scheduler,
    Seed,
    Settings,
    Threads,
    forgive_spelling,
)


class FactorSettings(BaseModel):
    """How to find the hidden factors of one sequence."""

    model_config = Settings.model_config

    mixing: Literal["auto", "linear", "nonlinear"] = Field(
        default="auto", description="How the factors become observations; auto tests for curves."
    )
    dimensions: dict[str, Annotated[int, Field(ge=1, le=16)]] = Field(
        default={}, description="The dimensions of each factor that has several, as NAME=2."
    )
    episode: str | None = Field(
        default=None, description="The column that labels episodes; by default, one so named."
    )
    restarts: int = Field(
        default=2, ge=1, le=64, description="Networks to train, of which the best is kept."
    )
    alpha: Alpha = 0.01
    seed: Seed = 0
    scheduler: Scheduler = None
    threads: Threads = None

    _spelling = field_validator("mixing", mode="before")(forgive_spelling)

    @field_validator("dimensions", mode="before")
    @classmethod
    def _read_pairs(cls, given: object) -> object:
        if not isinstance(given, list | tuple):
            return given
        return dict(str(pair).rpartition("=")[::2] for pair in given)
