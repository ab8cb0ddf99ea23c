"""Opening what an operation is given: a plan beside its pages, or any file that holds a score."""
