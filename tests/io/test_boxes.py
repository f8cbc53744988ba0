import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vislib as vl
from vislib.io.track_files import TrackWriter
from vislib.tracking import Estimate

NAN = [np.nan] * 4
BOXES = [[10, 20, 30.5, 40], [-1, 21, 30, 41]]


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "盒子.txt").write_bytes(text.encode(encoding))
        return vl.read_boxes(tmp_path / "盒子.txt")

    return read


@pytest.mark.parametrize("separator", [",", ", ", "\t", " ", "   ", ";", " ; ", "|", "\t\t", ",\t"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\n\n", " \n"])
@pytest.mark.parametrize("start", ["", "\ufeff", "Boxes of clip 3\n", "x y w h\n", "# 1 2 3 4\n"])
def test_separators_line_endings_and_openings(read, separator, ending, start):
    text = start + "".join(separator.join(map(str, box)) + ending for box in BOXES)
    np.testing.assert_array_equal(read(text), BOXES)


@pytest.mark.parametrize(
    "text",
    [
        "10;20;30,5;40\n-1;21;30;41",
        "10\t20\t30,5\t40\n−1\t21\t30\t41",
        '"10","20","30,5","40"\n"-1","21","30","41"',
        "10,20,30.5,40,\n-1,21,30,41,\n,,,,\n",
        "10 20 30.5 40;\n-1 21 30 41;",
        "10,20,30.5,40\n#checked\n-1\t21 30\t41",
        "[10, 20, 30.5, 40],\n(-1, 21, 30, 41)",
        "1e1 2.0e+01 3.05E1 40\n-1 21 30 41",
        "sep=;\n标注;;;\n;;;\n左;上;宽;高\n10;20;30.5;40\n-1;21;30;41",
        "Height (px),Width (px),Y,X,note\n40,30.5,20,10,café\n41,30,21,-1,",
        ",x,y,w,h\n0,10,20,30.5,40\n1,-1,21,30,41",
        "# frame x y w h\n5 10 20 30.5 40\n7 -1 21 30 41",
        "xmin,ymin,xmax,ymax\n10,20,40.5,60\n-1,21,29,62",
        "x0,y0,x1,y1\n10,20,40.5,60\n-1,21,29,62",
        "x1,y1,x2,y2\n10,20,40.5,60\n-1,21,29,62",
        "center_x,center_y,w,h\n24.75,39.5,30.5,40\n13.5,41,30,41",
        "x1,y1,x2,y2,x3,y3,x4,y4\n10,20,40.5,20,40.5,60,10,60\n-1,21,29,21,29,62,-1,62",
        "20,20,40.5,30,30,60,10,50\n-1,21,30,41",
    ],
)
def test_the_same_boxes_as_people_write_them(read, text):
    np.testing.assert_array_equal(read(text), BOXES)


def test_one_row_keeps_two_dimensions(read):
    boxes = read("1,2,3,4")
    assert (boxes.shape, boxes.dtype) == ((1, 4), float)


def test_a_title_in_another_encoding_does_no_harm(read):
    np.testing.assert_array_equal(read("Vidéo\n1,2,3,4", "cp1252"), [[1, 2, 3, 4]])


@pytest.mark.parametrize(
    "absent",
    ["NaN,NaN,NaN,NaN", "nan", "NA,NA,NA,NA", "#N/A,#N/A,#N/A,#N/A", "0,0,0,0", "-1,-1,-1,-1", "0"],
)
def test_an_absent_target_keeps_its_row(read, absent):
    boxes = read(f"{absent}\n1,2,3,4\n{absent}\n")
    np.testing.assert_array_equal(boxes, [NAN, [1, 2, 3, 4], NAN])


def test_empty_cells_beside_a_frame_number_mean_absent(read):
    np.testing.assert_array_equal(read("frame,x,y,w,h\n0,1,2,3,4\n1,,,,"), [[1, 2, 3, 4], NAN])


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("1,2,3,4\n1,2,3", 2),
        ("0,1,2,3,4\n1,1,2,3,4", 1),
        ("1O,2,3,4\n1,2,3,4", 1),
        ("1O 2 3 4\n1 2 3 4", 1),
        ("#DIV/0!,2,3,4\n1,2,3,4", 1),
        ("1,2,3,4\n\nNaN,2,3,4", 3),
        ("1,2,3,4\n1,2,inf,4", 2),
        ("1,2,3,4\n1,2,-3,4", 2),
        ("1,2,3,4\n1,,2,3,4", 2),
        ("1,2,3,4\n,,,\n1,2,3,4", 2),
        ("1\t2\t3\t4\n\t\t\t\n1\t2\t3\t4", 2),
        ("1,2,3,4\nthe end", 2),
        ("(1),2,3,4", 1),
        ("1,5 2,5 3,5 4,5", 1),
        ("1,5;2;3", 1),
        ("1,5\t2\t3", 1),
        ("1;2;3;4\n1,234;2;3;4", 2),
        ("1;2;3;4\n1.234;2;3;4", 2),
        ("1,5;2;3;4\n1.234;2;3;4", 2),
        ("x,y,size,angle\n1,2,3,4", 1),
        ("x,y,w,h,x,y,w,h\n1,2,3,4,5,6,7,8", 1),
        ("x,y,w,h\n1,2,3,4\n1,5,2,3,4", 3),
        ("frame,x,y,w,h\n0,1,2,3,4\n0,1,2,3,4", 3),
        ("frame,x,y,w,h\n0,1,2,3,4\n1,1,2,3,4\n3,1,2,3,4", 4),
        ("frame,x,y,w,h\n0,1,2,3,4\n1,1,2", 3),
        ("0,0,10,20,30,40,1,0\n1,0.04,11,20,30,40,0.9,0", 1),
    ],
)
def test_anything_ambiguous_names_its_line(read, text, line):
    with pytest.raises(OSError, match=f"line {line}:"):
        read(text)


def test_files_without_boxes_say_why(read, tmp_path):
    with pytest.raises(OSError, match="holds no boxes"):
        read("x,y,w,h\n")
    with pytest.raises(OSError, match="UTF-8"):
        read("1,2,3,4", "utf-16")
    with pytest.raises(OSError, match="does not exist"):
        vl.read_boxes(tmp_path / "missing.txt")
    with pytest.raises(OSError, match="folder"):
        vl.read_boxes(tmp_path)


place, side = st.floats(-1e4, 1e4), st.floats(0.01, 1e4)


@given(st.lists(st.tuples(place, place, side, side), min_size=1, max_size=5))
def test_a_written_track_reads_back(tmp_path_factory, boxes):
    path = tmp_path_factory.mktemp("track") / "track.csv"
    with path.open("w", newline="") as file:
        writer = TrackWriter(file, start=7, step=3)
        for t, box in enumerate(boxes):
            writer.write(t / 30, Estimate(vl.Box(*box), 0.5, t % 2 == 1))
        # The file is still open: each row must have reached it already.
        np.testing.assert_allclose(vl.read_boxes(path), boxes, rtol=0, atol=1e-6)


def test_the_text_of_a_track():
    file = io.StringIO()
    writer = TrackWriter(file, start=10, step=2)
    writer.write(0.0, Estimate(vl.Box(100, -1e-9, 30, 40), 1.0, False))
    writer.write(1 / 15, Estimate(vl.Box(1.25, 2, 30, 40), np.float32(0.25), np.True_))
    assert file.getvalue().splitlines() == [
        "frame,time,x,y,width,height,confidence,lost",
        "10,0,100,0,30,40,1,0",
        "12,0.066667,1.25,2,30,40,0.25,1",
    ]


@pytest.mark.parametrize("title", ["", "Clip 3\n", "x,y,w,h\n"])
@pytest.mark.parametrize(
    "row", ["1O,2O,30,40", "lO,2O,3O,4O", "10px,20px,30px,40px", "?,?,?,?", "1O,2O,30", "a,b,c,40"]
)
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_damaged_first_row_is_not_taken_for_a_title(read, title, row, separator):
    with pytest.raises(OSError, match=f"line {2 if title else 1}:"):
        read(f"{title}{row}\n11,21,30,40\n".replace(",", separator))


def test_column_numbers_from_pandas_are_not_a_box(read):
    with pytest.raises(OSError, match=r"line 1:.*pandas"):
        read("0,1,2,3\n10,20,30,40\n")


@pytest.mark.parametrize("title", ["Run 3, 2024-01-05", "Camera 2 at 10:30", "px,px,px,px"])
def test_titles_may_hold_numbers(read, title):
    np.testing.assert_array_equal(read(f"{title}\n#\nClip\n1,2,3,4"), [[1, 2, 3, 4]])


def test_fiji_gives_its_bounding_box_and_not_its_centroid(read):
    boxes = read(" ,Area,X,Y,BX,BY,Width,Height\n1,600,25.000,50.000,10,40,30,20\n")
    np.testing.assert_array_equal(boxes, [[10, 40, 30, 20]])
