from scorewright.editor.mscx.file import ScoreFile
from scorewright.editor.mscx.reading.score import read_mscx
from scorewright.editor.outputs.audit import audit_parts, stated_parts


def audit_instruments(root):
    file = ScoreFile(root)
    _, findings = audit_parts(file, stated_parts(file), read_mscx(file).score)
    return [finding.message for finding in findings]
