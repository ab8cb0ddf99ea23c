"""Cleaning a source page: making it upright, flat and evenly lit, and splitting a spread.

Everything is measured from the staves, so neither the paper's edge nor a true dpi is needed. Pages stay grey, because
thresholds and despeckling erase dots and fill half notes. `page.py` runs the steps.

Known limits: music next to a spine is levelled but stays narrowed; a page with only one-line staves is not corrected
for perspective or curvature; a spread with music on one side only is not split; an upside-down page of text stays so.
Spreads are tested only in simulation.
"""
