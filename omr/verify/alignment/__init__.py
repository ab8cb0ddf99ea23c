"""Pairs the plan's bars, staves and notes with the printed ones."""
