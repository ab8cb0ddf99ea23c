"""Scores as MuseScore 1 and 2 saved them: C5 D5 in 2/4, for a flute."""

_NOTES = "".join(
    f"<Chord><durationType>quarter</durationType><Note><pitch>{pitch}</pitch><tpc>{tpc}</tpc></Note></Chord>"
    for pitch, tpc in ((72, 14), (74, 16))
)
_CHANNEL = '<Channel><program value="73"/></Channel>'

OLD_SCORES = {
    1: f"""<museScore version="1.14"><programVersion>1.3</programVersion>
<siglist><sig tick="0"><nom>2</nom><denom>4</denom></sig></siglist><Spatium>1.764</Spatium><Division>480</Division>
<Part><Staff><lines>5</lines><cleflist><clef tick="0" idx="0"/></cleflist><keylist><key tick="0" idx="0"/></keylist>
</Staff><trackName>Flute</trackName><Instrument>{_CHANNEL}</Instrument></Part>
<Staff id="1"><Measure number="1"><TimeSig><subtype>132</subtype><den>4</den><nom1>2</nom1></TimeSig>{_NOTES}</Measure>
</Staff></museScore>""",
    2: f"""<museScore version="2.06"><programVersion>2.3.2</programVersion><Score><Division>480</Division>
<Part><Staff id="1"><StaffType group="pitched"><name>stdNormal</name></StaffType></Staff><trackName>Flute</trackName>
<Instrument><longName>Flute</longName><instrumentId>wind.flutes.flute</instrumentId>{_CHANNEL}</Instrument></Part>
<Staff id="1"><Measure number="1"><TimeSig><sigN>2</sigN><sigD>4</sigD></TimeSig>{_NOTES}</Measure></Staff>
</Score></museScore>""",
}


def old_score(path, version):
    path.write_text(f'<?xml version="1.0" encoding="UTF-8"?>\n{OLD_SCORES[version]}')
    return path
