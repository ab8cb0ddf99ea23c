"""Who plays each staff: the printed names, the staves of one player, and the choice of an instrument."""
