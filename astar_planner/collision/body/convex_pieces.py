"""Cut a simple polygon into few convex pieces (Hertel and Mehlhorn, 1983)."""

from astar_planner.core.footprint import Corner, Outline, cross, edges_of

_STRAIGHT = 1e-14


def convex_pieces(outline: Outline) -> list[list[Corner]]:
    """Cut it into triangles, and join them again wherever the result is convex."""
    corners = [b for a, b, c in _triples(list(outline)) if abs(cross(a, b, c)) > _STRAIGHT]
    pieces: list[list[Corner]] = []
    while not _is_convex(corners):
        ear = next(ear for ear in _triples(corners) if _is_ear(ear, corners))
        pieces.append(list(ear))
        corners.remove(ear[1])
    joined = [corners]
    # In this order, each triangle lies along an edge of a piece that came before it.
    for a, tip, c in reversed(pieces):
        neighbour = next(piece for piece in joined if (a, c) in edges_of(piece))
        at = neighbour.index(a) + 1
        if _is_convex([*neighbour[:at], tip, *neighbour[at:]]):
            neighbour.insert(at, tip)
        else:
            joined.append([a, tip, c])
    return joined


def _triples(corners: list[Corner]) -> list[tuple[Corner, Corner, Corner]]:
    return [(corners[i - 2], corners[i - 1], corners[i]) for i in range(len(corners))]


def _is_convex(corners: list[Corner]) -> bool:
    return all(cross(*triple) >= -_STRAIGHT for triple in _triples(corners))


def _is_ear(ear: tuple[Corner, Corner, Corner], corners: list[Corner]) -> bool:
    """Whether the triangle can be cut off: it turns left, and holds no other corner."""
    sides = edges_of(ear)
    return cross(*ear) > _STRAIGHT and not any(
        all(cross(*side, corner) >= -_STRAIGHT for side in sides)
        for corner in corners
        if corner not in ear
    )
