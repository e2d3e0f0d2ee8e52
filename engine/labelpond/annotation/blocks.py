"""Working through a matrix of photos by concepts a block at a time."""

CELLS_PER_BLOCK = 2**23  # 32 MB of float32


def blocks(length: int, breadth: int, cells: int | None = None) -> list[slice]:
    """Cut one axis, of `length`, so that a block has at most `cells` across the other's `breadth`.

    A block has at least one line. An empty axis gives one empty block.
    """
    step = max(1, (cells or CELLS_PER_BLOCK) // max(1, breadth))
    return [slice(start, min(start + step, length)) for start in range(0, length or 1, step)]
