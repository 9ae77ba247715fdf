import pytest
from capped import run_capped

from astar_planner.files.places_file import read_places

PLACES = [("Dock", 1.5, -2.0), ("Café, rear", 0.25, 30.0), ("#007", 1.25, 4.0)]


def read(tmp_path, text):
    (tmp_path / "places.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_places(tmp_path / "places.csv", 3)


@pytest.mark.parametrize(
    "text",
    [
        'Dock,1.5,-2\n"Café, rear",.25,3e1\n#007,1.250,4',
        "\ufeffName, X (m), Y (m)\r\nDock, 1.5, -2\r\n\r\n"
        '"Café, rear", 0.25, 30\r\n#007,1.25,4,,\r\n',
        "sep=;\nOur places;;\n;;\nname;x;y\n"
        "Dock;1,5;\N{MINUS SIGN}2\nCafé, rear;0,25;30\n#007;1,250;4",
        "# Surveyed in May\nDock\t1.5\t-2\nCafé, rear\t0.25\t30\n#007\t1.25\t4",
        ',id,y,x,name,note\n,1,-2,1.5,Dock,a\n,2,30,0.25,"Café, rear"\n,3,4,1.25,#007,',
    ],
)
def test_places_are_read_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text) == PLACES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,x,y\n", "no places"),
        ("a,1,2\nb,1,5,2,5", "line 2 has 5 columns"),
        ("a,1,2\nb,1", "line 2 has no y"),
        ("", "no places"),
        ("a,2e9,2", "line 1: x must be a number of metres within"),
        ("a,nan,2", "line 1: x must be a number"),
        ("a;1,250;2", "line 1: '1,250' may have decimals or thousands"),
        ("a;1.250;2,5", "line 1: '1.250' may have decimals or thousands"),
        ("name,x_mm,y_mm\na,1,2", "in metres, not mm"),
        ("a,1,2\nb,3,4\nTotal,4,6", "line 3 adds up"),
        ("a,1,2\n" * 4, "the limit is 3"),
        pytest.param("a,1,2\n" * 400_000, "larger than the limit", id="large"),
        ("é,1,2".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_file_that_cannot_be_read_for_certain_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(tmp_path, text)


def test_a_large_file_of_something_else_is_refused_quickly(tmp_path):
    texts = "a\n" * 990_000, "a," * 30_000 + "\n" + "a\n" * 3_000, "a," + "1" * 100_000 + "x,2"
    for number, text in enumerate(texts):
        (tmp_path / f"{number}.csv").write_text(text)
    program = """
        import sys
        from astar_planner.files.places_file import read_places

        for path in sys.argv[1:]:
            refusal(read_places, path, 2000)
    """
    long, wide, digits = run_capped(program, *sorted(tmp_path.iterdir()))
    assert "990,000 lines; the limit is 20,000" in long
    assert "3,001 places" in wide
    assert "x must be a number" in digits
