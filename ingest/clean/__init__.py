"""From a page as it was brought to an upright, even, flat one."""
