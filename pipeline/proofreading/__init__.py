"""A plan checked against its pages: the findings, and the pictures and the page that show them."""
