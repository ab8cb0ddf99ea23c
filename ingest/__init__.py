"""From users' files to clean pages, their numbered staves and bars, and pictures of them."""
