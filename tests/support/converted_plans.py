"""Score files made from small plans, in one run of MuseScore and with none of the checks of `build`."""

from lxml import etree
from support.plans import musicxml
from support.programs import real_musescore

from scorewright.pipeline.operations.musescore import musescore_convert


def musicxml_file(path, document):
    path.write_bytes(etree.tostring(musicxml(document)))
    return path


def mscz_file(path, document):
    real_musescore()
    return musescore_convert(musicxml_file(path.with_suffix(".musicxml"), document), output_path=path).files[0]
