"""The score model with its rules, the plan, MusicXML, instruments, and the plumbing that every layer uses."""
