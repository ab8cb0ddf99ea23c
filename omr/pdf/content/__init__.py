"""What a PDF page paints: its paths, fonts and characters."""
