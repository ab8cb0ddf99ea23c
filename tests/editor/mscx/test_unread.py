from lxml import etree

from scorewright.editor.mscx.reading.unread import find_unknown


def test_an_ornaments_interval_is_unread_and_the_accidental_that_musescore_derives_is_not():
    ornament = etree.fromstring(
        "<Ornament><Accidental><role>1</role><subtype>accidentalNatural</subtype></Accidental>"
        "<intervalAbove>second,major</intervalAbove><subtype>ornamentTrill</subtype></Ornament>"
    )
    unread = []
    find_unknown(ornament, (), lambda what, _: unread.append(what))
    assert unread == ["the setting intervalAbove of an Ornament"]
