import pytest

from scorewright.omr.pages import symbol_store


@pytest.mark.parametrize(
    ("changed", "stale"),
    [
        ("pdf/glyphs/shapes.npz", {"pdf"}),
        ("scan/notes/stems.py", {"scan"}),
        ("text/words.py", {"pdf", "scan"}),
        ("model/symbols.py", {"pdf", "scan"}),
        ("assemble/piece.py", set()),
    ],
)
def test_stored_symbols_go_stale_when_their_readers_code_changes(tmp_path, monkeypatch, changed, stale):
    monkeypatch.setattr(symbol_store, "__file__", str(tmp_path / "pages/symbol_store.py"))
    monkeypatch.setattr(symbol_store, "_reader_digest", symbol_store._reader_digest.__wrapped__)
    (tmp_path / "model").mkdir()
    file = tmp_path / changed
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("before")
    before = {reader: symbol_store.fingerprint(reader) for reader in ("pdf", "scan")}
    file.write_text("after")
    assert {reader for reader in before if symbol_store.fingerprint(reader) != before[reader]} == stale
