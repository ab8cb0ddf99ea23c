"""A working directory: its pages, their images, and the way back to the originals."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from scorewright.core.errors import InputError, UsageError
from scorewright.ingest.records.manifest import MANIFEST_NAME, Manifest, Page, read_manifest

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# Left, top, right, bottom.
Box = tuple[float, float, float, float]

_POINTS_AN_EDGE = 9


@dataclass
class Workdir:
    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, path: Path) -> "Workdir":
        """`path` is the folder, or the manifest in it."""
        path = path.expanduser()
        folder = path.parent if path.name == MANIFEST_NAME and path.is_file() else path
        return cls(folder, read_manifest(folder))

    @property
    def pages(self) -> list[Page]:
        """In the order given to `prepare`, pending and damaged pages included."""
        return self.manifest.pages

    @property
    def pending(self) -> list[Page]:
        return [page for page in self.pages if page.state == "pending"]

    def page(self, page_id: str) -> Page:
        for page in self.pages:
            if page.id == page_id:
                return page
        raise UsageError(f"{self.path} has no page {page_id}; its pages are {self.pages[0].id}-{self.pages[-1].id}")

    def prepare_pending(self, page_ids: Iterable[str] | None = None) -> None:
        """Prepare these pages (by default all) if they are pending, in order, and bring `pages` up to date."""
        from scorewright.ingest.preparing.pending import prepare_pending

        wanted = None if page_ids is None else set(page_ids)
        if pages := [page for page in self.pending if wanted is None or page.id in wanted]:
            self.manifest = prepare_pending(self.path, self.manifest, pages)

    def image(self, page: Page) -> "NDArray[np.uint8]":
        """The enhanced page: grey, upright, dark ink on white."""
        import cv2
        import numpy as np

        path = self.path / self._ready(page)
        # OpenCV's own file reading fails on Windows paths outside the local code page.
        data = np.fromfile(path, np.uint8) if path.is_file() else np.empty(0, np.uint8)
        image = cv2.imdecode(data, cv2.IMREAD_GRAYSCALE) if data.size else None
        if image is None:
            raise InputError(f"{path} is missing or damaged; delete it and run `prepare` on {self.path} again")
        return image.astype(np.uint8, copy=False)

    def to_original(self, page: Page, box: Box) -> Box:
        """The box around a box of the enhanced page, in the original's PDF points or pixels as a viewer shows it."""
        import numpy as np

        from scorewright.ingest.clean.warp import Warp

        self._ready(page)
        assert page.transform
        xs, ys = np.meshgrid(*(np.linspace(box[axis], box[axis + 2], _POINTS_AN_EDGE) for axis in (0, 1)))
        if page.transform.mesh:
            warp = Warp(page.width, page.height, np.load(self.path / page.transform.mesh))
        else:
            warp = Warp.affine(page.width, page.height, np.array(page.transform.matrix))
        points = warp.to_source(np.stack([xs, ys], axis=-1)).reshape(-1, 2)
        (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
        return left, top, right, bottom

    def _ready(self, page: Page) -> str:
        if page.state == "damaged":
            raise InputError(page.problem or f"{page.origin} is damaged")
        if not page.enhanced:
            raise UsageError(f"{page.origin} is not prepared yet; run `prepare` on {self.path} to go on")
        return page.enhanced
