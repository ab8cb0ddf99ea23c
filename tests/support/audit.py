from scorewright.editor.outputs.audit import audit_parts
from scorewright.editor.outputs.stated_parts import read_parts


def audit_instruments(root, instruments=None):
    return [finding.message for part in audit_parts(read_parts(root), instruments) for finding in part.findings]
