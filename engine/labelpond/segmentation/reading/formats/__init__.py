"""One way in to every format. Each module has `geometry`, which reads headers only, and `read`."""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from labelpond.errors import InputError
from labelpond.segmentation.reading.formats.geometry import Geometry
from labelpond.segmentation.reading.formats.segmented import Segment
from labelpond.segmentation.reading.source import PICTURES, VolumeSource
from labelpond.segmentation.reading.values import colours_as_labels
from labelpond.segmentation.volume import Volume


def read_geometry(source: VolumeSource) -> Geometry:
    with _reader(source) as reader:
        return reader.geometry(source)


def read_channels(source: VolumeSource) -> list[Volume]:
    """Read all of a file's channels, whichever one the source picks."""
    with _reader(source) as reader:
        return reader.read(source)


def read_segments(source: VolumeSource) -> list[Segment]:
    """List the named segments of a mask in one of the `SEGMENTED` formats."""
    with _reader(source) as reader:
        return reader.segments(source.path)


def read_volume(file: Path | VolumeSource) -> Volume:
    """Read the voxels in their stored type, or as floats where the header scales them."""
    source = VolumeSource.of(file)
    channels = read_channels(source)
    if source.channel is not None or len(channels) == 1:
        return channels[source.channel or 0]
    with named_errors(source):
        if source.format == PICTURES:
            return colours_as_labels(channels)
        raise InputError(f"It holds {len(channels)} volumes, where one is expected.")


@contextmanager
def named_errors(source: VolumeSource) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        # Libraries' errors quote paths and header values, which must not reach a log.
        raise InputError(f"{source.label}: {error}") from None


@contextmanager
def _reader(source: VolumeSource) -> Iterator[ModuleType]:
    """Yield the format's reader, imported on demand since ITK takes longer to load than a scan."""
    reader = importlib.import_module(f"{__name__}.{source.format}")
    with named_errors(source):
        try:
            yield reader
        except InputError:
            raise
        except MemoryError:
            raise InputError("It does not fit in this machine's memory.") from None
        except Exception as error:  # each library has its own ways to fail on a damaged file
            reason = getattr(error, "strerror", None) or "The file is damaged or cut short"
            raise InputError(f"{reason}.") from None
