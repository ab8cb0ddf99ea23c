"""The last overlay of `--verbose`: the bars that a reader assembled, written over their pages."""

import textwrap

from PIL import Image

from scorewright.core.language.printer import format_staff_bar
from scorewright.ingest.numbered.numbering import read_piece
from scorewright.ingest.preparing.overlays import BLUE, GREEN, RED, Overlay
from scorewright.ingest.records.workdir import Workdir
from scorewright.pipeline.inputs.plans import open_plan

CHARACTER_PX = 12


def draw_bars(workdir: Workdir) -> None:
    score = open_plan(workdir.path)[2].score
    for page in (page for page in read_piece(workdir.path).pages if page.systems):
        overlay = Overlay(page.id, Image.fromarray(workdir.image(workdir.page(page.id))))
        for system in page.systems:
            for printed in (each for each in system.bars if 0 < each.number <= len(score.bars)):
                bar, width = score.bars[printed.number - 1], max(int(printed.right - printed.left) // CHARACTER_PX, 6)
                is_doubted = any(mark.name == "doubt" for each in bar.staves for _, mark in each.directions)
                box = printed.left + 2, system.top, printed.right - 2, system.bottom
                overlay.box(RED if is_doubted else GREEN, box, printed.label)
                for staff, carried in zip(system.staves, system.carried(score.staff_count) or (), strict=False):
                    notes = " | ".join(voice for n in carried for voice in format_staff_bar(bar.staves[n - 1], bar))
                    overlay.text(BLUE, printed.left + 6, staff.bottom + 4, textwrap.fill(notes, width, max_lines=4))
        overlay.save("7-bars", "Under each staff, the draft's text. Red: the reader doubts the bar.")
