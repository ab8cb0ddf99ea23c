import os
from pathlib import PurePosixPath

from scorewright.pipeline.batch.library import Source, find_scores
from scorewright.pipeline.batch.planning import free_name


def filled(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


def scores(folder, **options):
    return {str(each.place): [file.name for file in each.files] for each in find_scores(folder, **options).sources}


def test_a_score_is_a_pdf_a_picture_at_the_top_or_the_pictures_of_a_subfolder(tmp_path):
    filled(tmp_path, "a.png", "b.JPG", "c.pdf", "Bach/1.pdf", "Bach/2.pdf", "Bach/Air/p10.png", "Bach/Air/p2.png")
    assert scores(tmp_path) == {
        "a.png": ["a.png"],
        "b.JPG": ["b.JPG"],
        "c.pdf": ["c.pdf"],
        "Bach/1.pdf": ["1.pdf"],
        "Bach/2.pdf": ["2.pdf"],
        "Bach/Air": ["p2.png", "p10.png"],
    }
    assert list(scores(tmp_path, each_picture=True))[-2:] == ["Bach/Air/p2.png", "Bach/Air/p10.png"]


def test_what_is_no_score_is_listed_and_litter_is_not(tmp_path):
    filled(tmp_path, "z/a.pdf", "notes.txt", "._a.pdf", "Thumbs.db", "w/manifest.json", "w/originals/0001.pdf")
    (tmp_path / "z" / "loop").symlink_to(tmp_path)
    (tmp_path / "alias").symlink_to(tmp_path / "z")
    (tmp_path / "gone.pdf").symlink_to("nowhere")
    os.mkfifo(tmp_path / "pipe.pdf")
    assert list(scores(tmp_path)) == ["z/a.pdf"]
    assert set(find_scores(tmp_path).left_out) == {"notes.txt", "w", "z/loop", "alias", "gone.pdf", "pipe.pdf"}


def test_a_linked_folder_is_read(tmp_path):
    filled(tmp_path, "library/a.pdf", "elsewhere/b.pdf")
    (tmp_path / "library" / "more").symlink_to(tmp_path / "elsewhere")
    assert list(scores(tmp_path / "library")) == ["a.pdf", "more/b.pdf"]


def test_no_two_scores_share_a_name_and_none_takes_a_file_that_is_there(tmp_path):
    filled(tmp_path, "mine.mscz")
    places = ["air.pdf", "Air.png", "air-2.pdf", "mine.pdf", "air-work/pages/x.pdf", "a:b.pdf", "é" * 125 + ".pdf"]
    sources = [Source(PurePosixPath(place), ()) for place in places] + [Source(PurePosixPath("Op. 1"), (), True)]
    taken = set()
    assert [free_name(source, tmp_path, taken) for source in sources] == [
        *("air", "Air-2", "air-2-2", "mine-2", "air-work_/pages/x", "a_b", "é" * 100, "Op. 1")
    ]
