"""What the photo browser is asked to show. It lives in the URL, so any view is a link."""

from typing import Annotated, Any, Literal, Self, get_origin
from urllib.parse import urlencode

from django.http import QueryDict
from django.urls import reverse
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from labelpond_web.datasets.choices import validated

METADATA_PREFIX = "meta."
NEAREST, MOST_NEAREST = 240, 10_000
MOST_CONDITIONS, MOST_IDS = 20, 500

Id = Annotated[int, Field(gt=0, lt=2**63)]
Concepts = Annotated[list[str], Field(max_length=MOST_CONDITIONS)]
Ids = Annotated[list[Id], Field(max_length=MOST_IDS)]

SOURCES = {
    "import": "An import",
    "person": "A person",
    "accepted": "A run’s accepted tag",
    "taught": "Photos that a model chose",
}
OUTCOMES = {
    "given": "Tagged by the run",
    "hits": "Hits",
    "false-alarms": "False alarms",
    "misses": "Misses",
    "mistakes": "All mistakes",
}
DUPLICATES = {
    "all": "All duplicates",
    "exact": "Identical files",
    "near": "Near duplicates",
    "leaking": "Leaks from train to test",
    "disputed": "Duplicates whose labels differ",
    "spare": "Spare copies",
}


class PhotoFilters(BaseModel):
    """A photo matches if it passes every filter that is set."""

    model_config = ConfigDict(frozen=True)

    version: Annotated[int, Field(gt=0, lt=2**31)] | None = None  # by default, with the draft
    concept: Concepts = []  # answered yes
    no: Concepts = []
    unknown: Concepts = []
    source: Literal["", "import", "person", "accepted", "taught"] = ""
    split: Literal["", "train", "test", "unlabelled"] = ""
    name: str = ""
    folder: str = ""
    metadata: dict[str, str] = {}
    duplicates: Literal["", "all", "exact", "near", "leaking", "disputed", "spare"] = ""

    run: Id | None = None
    tag: str = ""  # one of the run's concepts
    outcome: Literal["", "given", "hits", "false-alarms", "misses", "mistakes"] = ""
    min_score: FiniteFloat | None = None
    max_score: FiniteFloat | None = None

    area: str = Field(
        "", pattern=r"^(\d{1,18}(_\d{1,4}\.\d{1,4}){3,})?$"
    )  # a map's id, and corners
    cluster: str = Field("", pattern=r"^(\d{1,18}_\d{1,3})?$")  # a map's id, and a number

    q: str = ""  # a sentence
    like: Id | None = None  # a photo
    nearest: int = Field(NEAREST, ge=1, le=MOST_NEAREST)

    # A selection narrows the view that it was made in, so these apply last.
    only: Ids = []
    without: Ids = []

    @classmethod
    def from_query(cls, query: QueryDict) -> Self:
        """Read the filters from a URL's query, passing over empty values and other parameters."""
        given: dict[str, Any] = {"metadata": {}}
        for key, values in query.lists():
            filled = [text for value in values if (text := value.replace("\0", "").strip())]
            if filled and key.startswith(METADATA_PREFIX):
                given["metadata"][key.removeprefix(METADATA_PREFIX)] = filled[-1]
            elif filled and key in cls.model_fields and key != "metadata":
                is_list = get_origin(cls.model_fields[key].annotation) is list
                given[key] = list(dict.fromkeys(filled)) if is_list else filled[-1]
        filters: Self = validated(cls, given)
        return filters

    def changed(self, **changes: object) -> Self:
        """None takes a filter away."""
        values = self.model_dump() | changes
        filters: Self = validated(type(self), {k: v for k, v in values.items() if v is not None})
        return filters

    def parameters(self) -> list[tuple[str, str]]:
        values = self.model_dump(exclude_defaults=True)
        values |= {METADATA_PREFIX + key: text for key, text in values.pop("metadata", {}).items()}
        return [
            (key, str(each))
            for key, value in values.items()
            for each in (value if isinstance(value, list) else [value])
        ]

    @property
    def query(self) -> str:
        return urlencode(self.parameters())

    def url(self, dataset_id: int, **others: str) -> str:
        query = [*self.parameters(), *((key, value) for key, value in others.items() if value)]
        return reverse("browse", args=[dataset_id], query=query)

    @property
    def is_about_a_run(self) -> bool:
        has_scores = self.min_score is not None or self.max_score is not None
        return bool(self.run or self.tag or self.outcome or has_scores)

    @property
    def is_chosen_by_a_model(self) -> bool:
        return bool(self.run or self.q or self.like or self.area or self.cluster)
