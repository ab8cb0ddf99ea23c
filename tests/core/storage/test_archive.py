import io
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from scorewright.core.errors import InputError
from scorewright.core.storage import archive
from scorewright.core.storage.archive import parse_xml, read_score_xml

SCORE = "<score-partwise><movement-title>Für Elise</movement-title></score-partwise>"
CONTAINER = '<container><rootfiles><rootfile full-path="{}"/></rootfiles></container>'


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in members.items():
            file.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def with_password(data):
    """Only the flag, since zipfile cannot encrypt."""
    flags = data.index(b"PK\x01\x02") + 8
    return data[:flags] + b"\x01" + data[flags + 1 :]


MXL = zipped({"META-INF/container.xml": CONTAINER.format("a.xml"), "a.xml": SCORE})
FORMS = {
    "plain": SCORE.encode(),
    "byte order mark": SCORE.encode("utf-8-sig"),
    "utf-16": f'<?xml version="1.0" encoding="UTF-16"?>{SCORE}'.encode("utf-16"),
    "latin-1": f'<?xml version="1.0" encoding="ISO-8859-1"?>\r\n{SCORE}'.encode("latin-1"),
    "comment": SCORE.replace("Für", "Für<!-- sic -->").encode(),
    "internal entity": f'<!DOCTYPE s [<!ENTITY u "ü">]>{SCORE.replace("ü", "&u;")}'.encode(),
    "zipped": zipped({"a.xml": SCORE, "__MACOSX/._a.xml": "x"}),
    "container": zipped({"META-INF/container.xml": CONTAINER.format("b.xml"), "a.xml": "<other/>", "b.xml": SCORE}),
    "with parts": zipped({"Excerpts/a/a.mscx": "<other/>", "score.mscx": SCORE}),
}
FAULTS = {
    "the file is empty": b" \n",
    "not well-formed": SCORE[:-20].encode(),
    "the archive is damaged": FORMS["zipped"][:-30],
    "holds no score": zipped({"a.txt": "x"}),
    "holds 2 scores": zipped({"a.xml": SCORE, "b.xml": SCORE}),
    "has a password": with_password(FORMS["zipped"]),
    "unknown entity &nbsp;": b'<!DOCTYPE s SYSTEM "absent.dtd"><s>a&nbsp;b</s>',
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "score.mxl"


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_alike(path, form):
    path.write_bytes(FORMS[form])
    assert read_score_xml(path).findtext("movement-title") == "Für Elise"


@pytest.mark.parametrize("cause", FAULTS)
def test_a_fault_is_one_line_with_file_cause_and_remedy(path, cause):
    path.write_bytes(FAULTS[cause])
    with pytest.raises(InputError, match=rf"^.*score\.mxl: .*{cause}.*; .+$"):
        read_score_xml(path)


def test_a_missing_file_and_a_folder(path):
    with pytest.raises(InputError, match="cannot be read"):
        read_score_xml(path)
    with pytest.raises(InputError, match="is a folder"):
        read_score_xml(path.parent)


@pytest.mark.parametrize("doctype", ['<!ENTITY e SYSTEM "{}">', '<!ENTITY % e SYSTEM "{}"> %e;'])
def test_an_external_entity_is_refused_unread(tmp_path, doctype):
    other = tmp_path / "other.txt"
    other.write_text("private words")
    with pytest.raises(InputError, match="external entity") as raised:
        parse_xml(f"<!DOCTYPE s [{doctype.format(other.as_uri())}]><s>&e;</s>".encode(), "score.xml")
    assert "private" not in str(raised.value)


def test_the_dtd_is_not_read_even_to_resolve_internal_entities(tmp_path):
    dtd = tmp_path / "score.dtd"
    dtd.write_text('<!ENTITY e "private words">')
    with pytest.raises(InputError) as raised:
        parse_xml(f'<!DOCTYPE s SYSTEM "{dtd.as_uri()}" [<!ENTITY a "b">]><s>&a;&e;</s>'.encode(), "score.xml")
    assert "private" not in str(raised.value)


def test_entities_cannot_multiply_without_end():
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    with pytest.raises(InputError, match="not well-formed"):
        parse_xml(f'<!DOCTYPE s [<!ENTITY e0 "la">{levels}]><s>&e9;</s>'.encode(), "score.xml")


def test_an_oversized_archive_is_refused_from_its_directory(path):
    data = zipped({"a.xml": SCORE})
    size = data.index(b"PK\x01\x02") + 24
    path.write_bytes(data[:size] + (2 * 10**9).to_bytes(4, "little") + data[size + 4 :])
    with pytest.raises(InputError, match="unpacks to 2,000 MB"):
        read_score_xml(path)


def test_an_archive_that_understates_its_size_is_damaged(path):
    data = zipped({"a.xml": SCORE + " " * 10**6})
    size = data.index(b"PK\x01\x02") + 24
    path.write_bytes(data[:size] + (100).to_bytes(4, "little") + data[size + 4 :])
    with pytest.raises(InputError, match="damaged"):
        read_score_xml(path)


def test_too_many_members(path):
    path.write_bytes(zipped(dict.fromkeys(map(str, range(archive.MAX_ARCHIVE_MEMBERS + 1)), "")))
    with pytest.raises(InputError, match="5,001 files, past the limit"):
        read_score_xml(path)


def test_oversized_xml_is_refused_by_its_size(path):
    with path.open("wb") as file:
        file.truncate(archive.MAX_XML_BYTES + 10**6)
    with pytest.raises(InputError, match="257 MB of XML is past the limit"):
        read_score_xml(path)


@settings(
    derandomize=True, max_examples=300, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(st.dictionaries(st.integers(0, len(MXL) - 1), st.integers(0, 255), min_size=1, max_size=4))
def test_damage_anywhere_is_survived_or_reported(path, changes):
    path.write_bytes(bytes(changes.get(at, byte) for at, byte in enumerate(MXL)))
    try:
        outcome = read_score_xml(path).tag
    except InputError as error:
        outcome = str(error).partition(": ")[0]
    assert outcome in ("score-partwise", str(path))
