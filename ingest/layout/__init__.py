"""Finding the staves, systems and bars of a clean page, with no trained model.

The page must be grey, upright and nearly level, with 14 to 30 pixels between staff lines. `detect.py` runs the steps.

Known limits: a bar narrower than 2.4 staff spaces is lost; a dashed line that only subdivides a bar counts as a
barline; a brace over four staves, drawn against a bracket, may be missed; a system with no joining line, brace or
crossing barline falls into single staves unless the page's other systems show the pattern; a lone staff has no second
vote on its barlines. Ossias, side-by-side systems and barlines between the staves are tested only on engraved pages.
"""
