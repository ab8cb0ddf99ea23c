"""The account of a score: its open findings, and whether each bar is confirmed, doubted or unchecked."""
