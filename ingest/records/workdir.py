"""An open working directory: its pages and their images."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from scorewright.core.errors import InputError, UsageError
from scorewright.ingest.records.manifest import MANIFEST_NAME, Manifest, Page, read_manifest

if TYPE_CHECKING:
    from scorewright.ingest.arrays import Gray
    from scorewright.ingest.clean.warp import Warp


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
        """The pages in the order given to `prepare`, pending and damaged ones included."""
        return self.manifest.pages

    @property
    def pending(self) -> list[Page]:
        return [page for page in self.pages if page.state == "pending"]

    def page(self, page_id: str) -> Page:
        for page in self.pages:
            if page.id == page_id:
                return page
        raise UsageError(f"{self.path} has no page {page_id}; its pages are {self.pages[0].id}-{self.pages[-1].id}")

    def image(self, page: Page) -> "Gray":
        """The enhanced page: grey, upright, dark ink on white."""
        import cv2
        import numpy as np

        path = self.path / self._ready(page)
        # OpenCV's own file reading fails on Windows paths outside the local code page.
        data = np.fromfile(path, np.uint8) if path.is_file() else np.empty(0, np.uint8)
        image = cv2.imdecode(data, cv2.IMREAD_GRAYSCALE) if data.size else None
        if image is None:
            raise InputError(f"{path} is missing or damaged; delete it and run `prepare` on {self.path} again")
        return image

    def warp(self, page: Page) -> "Warp":
        """The map from the enhanced page to the original's PDF points or pixels, as a viewer shows it."""
        import numpy as np

        from scorewright.ingest.clean.warp import Warp

        self._ready(page)
        assert page.transform
        if page.transform.mesh:
            return Warp(page.width, page.height, np.load(self.path / page.transform.mesh))
        return Warp.affine(page.width, page.height, np.array(page.transform.matrix))

    def _ready(self, page: Page) -> str:
        if page.state == "damaged":
            raise InputError(page.problem or f"{page.origin} is damaged")
        if not page.enhanced:
            raise UsageError(f"{page.origin} is not prepared yet; run `prepare` on {self.path} to go on")
        return page.enhanced
