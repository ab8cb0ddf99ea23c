"""From users' files to upright, clean pages, their staves and bars, and views of them."""
