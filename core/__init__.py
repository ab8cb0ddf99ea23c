"""The score model, the plan's language, MusicXML in and out, instruments, errors and the subprocess runner."""
