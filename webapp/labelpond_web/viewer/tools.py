"""The editor's tools that run on the server. Each request brings the whole mask."""

from typing import Annotated, Literal

import numpy as np
from nibabel.affines import apply_affine
from pydantic import BaseModel, Field

from labelpond.editing import shapes
from labelpond.editing.appearance import Appearance
from labelpond.editing.boxes import outline_in_box
from labelpond.editing.mask import EditedMask
from labelpond.editing.prompts import Prompt, apply_prompt
from labelpond.errors import InputError
from labelpond.segmentation.grids import with_spacing
from labelpond.segmentation.schema import LabelSchema, Value
from labelpond_web.viewer.grid import DisplayGrid

MOST_POINTS, MOST_PROMPTS = 5000, 2000
Index = Annotated[int, Field(ge=0, lt=2**15)]


class ToolUse(BaseModel):
    """One use of a tool. Its points are voxels of the display grid."""

    tool: Literal["include", "exclude", "box", "keep", "remove", "holes", "between"]
    label: Value
    points: list[tuple[Index, Index, Index]] = Field(min_length=1, max_length=MOST_POINTS)

    @property
    def needs_appearance(self) -> bool:
        return self.tool in ("include", "exclude", "box")


class ToolRequest(ToolUse):
    locked: frozenset[Value] = frozenset()
    earlier: list[ToolUse] = Field([], max_length=MOST_PROMPTS)  # the prompts so far
    contrast: str = ""  # the one on which a box was drawn
    axis: Literal[0, 1, 2] = 2  # the one across the slices to fill between


def use_tool(
    use: ToolRequest,
    labels: np.ndarray,
    painted: np.ndarray,
    schema: LabelSchema,
    grid: DisplayGrid,
    appearance: Appearance | None,
) -> None:
    """Change `labels`, which lie on the display grid, in place."""
    if use.label not in schema.values or (np.array(use.points) >= grid.shape).any():
        raise InputError("This page is out of date. Reload it; your work is kept.")
    if appearance is None:
        _use_shape_tool(use, EditedMask(labels, schema, use.locked), grid)
        return
    # The appearance lies on the scan's own grid, of which these are views.
    mask = EditedMask(grid.restore(labels).data, schema, use.locked, grid.restore(painted).data)
    if use.tool != "box":
        earlier = [_prompt(each, schema, grid) for each in use.earlier]
        apply_prompt(mask, appearance, _prompt(use, schema, grid), earlier)
    elif len(use.points) == 2 and use.contrast in appearance.contrasts:
        outline_in_box(mask, appearance, _on_scan(use, grid), use.label, use.contrast)
    else:
        raise InputError("Draw the box on one of this case's own contrasts.")


def _use_shape_tool(use: ToolRequest, mask: EditedMask, grid: DisplayGrid) -> None:
    if use.tool == "keep":
        shapes.keep_island(mask, use.points[0])
    elif use.tool == "remove":
        shapes.remove_island(mask, use.points[0])
    elif use.tool == "holes":
        shapes.fill_holes(mask, use.label)
    else:
        spacing_mm = grid.reordered(with_spacing(grid.scan).spacing_mm)
        shapes.fill_between_slices(mask, use.label, use.axis, spacing_mm)


def _prompt(use: ToolUse, schema: LabelSchema, grid: DisplayGrid) -> Prompt:
    """An outline stands for the whole tumour, with any parts that have been painted in it."""
    is_outline = any(each.meaning == "outline" for each in schema.labels if each.value == use.label)
    values = schema.values if is_outline else frozenset([use.label])
    return Prompt(_on_scan(use, grid), use.tool == "include", values)


def _on_scan(use: ToolUse, grid: DisplayGrid) -> np.ndarray:
    return np.rint(apply_affine(grid.to_scan, use.points)).astype(int)
