"""The lines, dots and pictures that a page draws, in the PDF's own coordinates."""

from collections.abc import Iterator
from ctypes import c_float, c_int
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix

Box = tuple[float, float, float, float]
"""Two opposite corners, the lesser first."""
_Point = tuple[float, float]

_THIN = 3
_DOT_SIZES = (2, 7)
_ICON = 20
"""A smaller picture is a bullet or an emoji."""


@dataclass
class Drawing:
    strokes: list[Box] = field(default_factory=list)
    dots: list[Box] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)
    curves: int = 0


def drawing_of(page: Any) -> Drawing:
    drawing = Drawing()
    objects = (pdfium.FPDFPage_GetObject(page, at) for at in range(pdfium.FPDFPage_CountObjects(page)))
    _collect(objects, PdfMatrix(), drawing)
    return drawing


def _collect(objects: Iterator[Any], outer: PdfMatrix, drawing: Drawing) -> None:
    for drawn in objects:
        kind = pdfium.FPDFPageObj_GetType(drawn)
        if kind == pdfium.FPDF_PAGEOBJ_TEXT:
            continue
        own = pdfium.FS_MATRIX()
        pdfium.FPDFPageObj_GetMatrix(drawn, own)
        matrix = PdfMatrix.from_raw(own).multiply(outer)
        if kind == pdfium.FPDF_PAGEOBJ_FORM:
            count = pdfium.FPDFFormObj_CountObjects(drawn)
            _collect(iter([pdfium.FPDFFormObj_GetObject(drawn, at) for at in range(count)]), matrix, drawing)
        elif kind == pdfium.FPDF_PAGEOBJ_PATH:
            _add_path(drawn, matrix, drawing)
        elif kind == pdfium.FPDF_PAGEOBJ_IMAGE:
            box = matrix.on_rect(0, 0, 1, 1)
            if max(_sides(box)) > _ICON and min(_sides(box)) > _THIN:
                drawing.pictures.append(box)


def _add_path(path: Any, matrix: PdfMatrix, drawing: Drawing) -> None:
    filled, stroked = c_int(), c_int()
    pdfium.FPDFPath_GetDrawMode(path, filled, stroked)
    figures = list(_figures(path, matrix))
    outlined = bool(stroked.value) or _is_frame([_around(points) for points, _ in figures])
    for points, curved in figures:
        box = _around(points)
        short, long = sorted(_sides(box))
        if _DOT_SIZES[0] <= short <= long <= min(_DOT_SIZES[1], 1.2 * short):
            drawing.dots.append(box)
        elif short <= _THIN < long:
            drawing.strokes.append(box)
        else:
            drawing.curves += curved
            edges = map(_around, pairwise(points) if outlined else ())
            drawing.strokes += [edge for edge in edges if min(_sides(edge)) < 1 and max(_sides(edge)) > _THIN]


def _is_frame(boxes: list[Box]) -> bool:
    """A border may be drawn by filling the space between two rectangles."""
    return len(boxes) == 2 and all(abs(one - other) <= _THIN for one, other in zip(*boxes, strict=True))


def _figures(path: Any, matrix: PdfMatrix) -> Iterator[tuple[list[_Point], bool]]:
    """The points of each unbroken part of a path, and whether it has a curve."""
    x, y = c_float(), c_float()
    points: list[_Point] = []
    curved = False
    for at in range(pdfium.FPDFPath_CountSegments(path)):
        segment = pdfium.FPDFPath_GetPathSegment(path, at)
        kind = pdfium.FPDFPathSegment_GetType(segment)
        if kind == pdfium.FPDF_SEGMENT_MOVETO and points:
            yield points, curved
            points, curved = [], False
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        points.append(matrix.on_point(x.value, y.value))
        curved = curved or kind == pdfium.FPDF_SEGMENT_BEZIERTO
    if points:
        yield points, curved


def _around(points: list[_Point] | tuple[_Point, _Point]) -> Box:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _sides(box: Box) -> tuple[float, float]:
    return box[2] - box[0], box[3] - box[1]
