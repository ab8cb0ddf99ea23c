"""The steps from pages to a score, which the operations and a batch share: prepare, draft, build."""
