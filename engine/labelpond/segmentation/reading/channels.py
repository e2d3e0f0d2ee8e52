"""Contrasts kept as the channels of one file, or numbered as nnU-Net numbers them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from labelpond.errors import InputError
from labelpond.segmentation.reading.formats import read_geometry
from labelpond.segmentation.reading.formats.geometry import MOST_CONTRASTS
from labelpond.segmentation.reading.names import BRAIN, MASK, UNNAMED, NamedFile, split_role
from labelpond.segmentation.reading.source import DICOM, PICTURES

CHANNEL_SUFFIX = re.compile(r"(.+)_(\d{4})")
NNUNET_FOLDER = re.compile(r"images(tr|ts|val)", re.IGNORECASE)
LGG_CHANNELS = {0: "t1", 1: "flair", 2: "t1ce"}
LGG_NOTE = "The three channels are taken as T1, FLAIR and T1 with contrast, as in the LGG set."
LARGEST_DESCRIPTION = 1 << 26


@dataclass(frozen=True)
class DatasetJson:
    """What the `dataset.json` of nnU-Net or the Medical Segmentation Decathlon says."""

    contrasts: dict[int, str] = field(default_factory=dict)
    label_names: dict[int, str] = field(default_factory=dict)


def read_description(path: Path) -> DatasetJson:
    try:
        with path.open("rb") as file:
            data = json.loads(file.read(LARGEST_DESCRIPTION))
        channels = data.get("channel_names") or data.get("modality") or {}
        contrasts = {int(number): split_role(name)[1] for number, name in channels.items()}
        pairs = [
            (v, k) if isinstance(v, int) else (k, v) for k, v in data.get("labels", {}).items()
        ]
        names = {int(value): str(name) for value, name in pairs if str(value).isdecimal()}
    except (OSError, ValueError, AttributeError, TypeError, RecursionError) as error:
        raise InputError("Not a dataset.json as nnU-Net or the Decathlon write it.") from error
    names.pop(0, None)
    return DatasetJson({n: UNNAMED if r == MASK else r for n, r in contrasts.items()}, names)


def with_numbered_channels(
    files: Sequence[NamedFile], contrasts: dict[int, str]
) -> list[NamedFile]:
    """Take `a_0001` for the second channel of `a`, unless the numbers turn out to count cases."""
    masked = {(file.folder, file.stem) for file in files if file.role == MASK}
    families: dict[tuple[Path, str], dict[int, NamedFile]] = defaultdict(dict)
    for file in files:
        numbered, folder = CHANNEL_SUFFIX.fullmatch(file.stem), file.source.path.parent
        if (
            numbered
            and file.role == UNNAMED
            and (contrasts or NNUNET_FOLDER.fullmatch(folder.name))
        ):
            families[folder, numbered[1]][int(numbered[2])] = file
    renamed = {
        file: replace(file, stem=stem, role=_role(UNNAMED, channel, contrasts))
        for (_, stem), family in families.items()
        if 0 in family
        and max(family) < (len(contrasts) or MOST_CONTRASTS)
        and masked.isdisjoint((file.folder, file.stem) for file in family.values())
        for channel, file in family.items()
    }
    return [renamed.get(file, file) for file in files]


def split_channels(files: Sequence[NamedFile], contrasts: dict[int, str]) -> Iterator[NamedFile]:
    """Yield each channel of a file as a file of its own, with its contrast as its role."""
    for file in files:
        count = _channel_count(file)
        if count == 1:
            yield file
            continue
        source, names = file.source, contrasts if file.role == UNNAMED else {}
        is_tiff = source.path.suffix.lower() in (".tif", ".tiff")
        is_lgg = source.format == PICTURES and (is_tiff or file.stem.startswith("TCGA"))
        assumed = file.role == UNNAMED and is_lgg and not names
        for channel in range(count):
            one = replace(source, label=f"{source.label}, channel {channel + 1}", channel=channel)
            if assumed and channel == 1:
                one = replace(one, notes=(*source.notes, LGG_NOTE))
            role = _role(file.role, channel, LGG_CHANNELS if assumed else names)
            yield replace(file, source=one, role=role)


def numbered_role(role: str, channel: int) -> str:
    return f"{role}-{channel + 1}" if channel else role


def _role(role: str, channel: int, contrasts: dict[int, str]) -> str:
    named = contrasts.get(channel)
    is_first = named and all(contrasts.get(earlier) != named for earlier in range(channel))
    return named if named and named != UNNAMED and is_first else numbered_role(role, channel)


def _channel_count(file: NamedFile) -> int:
    if file.role in (MASK, BRAIN) or file.source.format == DICOM:
        return 1
    try:
        return read_geometry(file.source).shape[3]
    except InputError:  # loading the case will say why
        return 1
