import pytest
from lxml import etree

from scorewright.core.instruments.lookup import find_instrument
from scorewright.editor.mscx.elements.techniques import channel_for
from scorewright.editor.mscx.elements.walk import plain_text


@pytest.mark.parametrize(
    ("instrument", "channel", "texts"),
    [
        ("violin", "pizzicato", "pizz. | Pizz | pizzicato | sempre pizz. | (pizz.) | con sord., pizz. | gezupft"),
        ("violin", "arco", "arco | coll'arco | ARCO | mit Bogen | col legno | ord. | senza sord. arco | non pizz."),
        ("violin", None, "con sord. | senza sord. | open | quasi pizz. | dolce | marcato | trem. | pizza"),
        ("trumpet", "mute", "con sord. | con sordino | mute | straight mute | muted | mit Dämpfer | Daempfer auf"),
        ("trumpet", "mute", "gedämpft | avec sourdine | mettez la sourdine | sordini"),
        ("trumpet", "open", "senza sord. | via sordina | open | mute out | ohne Dämpfer | Dämpfer ab | offen"),
        ("trumpet", "open", "sans sourdine | ôtez la sourdine | ouvert | aperto | without mute | nat."),
        ("trumpet", None, "pizz. | arco | solo"),
        ("acoustic bass", "arco", "arco"),
        ("acoustic bass", "pizzicato", "pizz. | ord."),
        ("piano", None, "con sordino | pizz. | ord."),
    ],
)
def test_words_choose_a_channel(instrument, channel, texts):
    chosen = {text: channel_for(text, find_instrument(instrument)) for text in texts.split(" | ")}
    assert chosen == dict.fromkeys(chosen, channel)


def test_formatting_is_not_part_of_the_words():
    text = etree.fromstring('<text><font size="9"/><i>Horn <b>in</b> E</i><sym>accidentalFlat</sym><br/>II</text>')
    assert plain_text(text) == "Horn in E♭\nII"
