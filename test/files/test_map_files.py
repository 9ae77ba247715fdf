"""map_server files: every format gives Nav2's grid, and every fault gets one clear line."""

import io
import struct
import zlib

import numpy as np
import pytest
from capped import run_capped
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from astar_planner import load_map

GREYS = np.array([[0, 205, 254], [255, 100, 34]], np.uint8)
CELLS = [[0, -1, 100], [100, -1, 0]]  # The image's top row is the grid's last.
CLEAN = """\
image: map.pgm
mode: trinary
resolution: 0.05
origin: [-1.5, 2.0, 0.5]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
"""


def encoded(image, kind, **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def saved(folder, text=CLEAN, image=None, name="map.yaml"):
    (folder / "map.pgm").write_bytes(
        encoded(Image.fromarray(GREYS), "PPM") if image is None else image
    )
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


def with_keys(**keys):
    kept = [line for line in CLEAN.splitlines() if line.split(":")[0] not in keys]
    return "\n".join(kept + [f"{key}: {value}" for key, value in keys.items()])


def row_of(folder, greys, **keys):
    image = encoded(Image.fromarray(np.array([greys], np.uint8)), "PPM")
    return load_map(saved(folder, with_keys(**keys), image)).data[0].tolist()


def png(width, height, depth, rows, extra=()):
    """A grey PNG, written by hand because Pillow writes few depths."""
    header = struct.pack(">IIBBBBB", width, height, depth, 0, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows), 1)
    chunks = [(b"IHDR", header), *extra, (b"IDAT", pixels), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        for kind, body in chunks
    )


DEEP = (GREYS.astype(np.uint16) * 257).astype(">u2")
IMAGES = {
    "binary PGM": b"P5\n# CREATOR: map_saver\n3 2\n255\n" + GREYS.tobytes(),
    "text PGM": b"P2\r\n# a comment\r\n3 2\r\n255\r\n0 205 254\r\n255 100 34\r\n",
    "16-bit PGM": b"P5 3 2 65535\n" + DEEP.tobytes(),
    "10-bit text PGM": b"P2 3 2 1023\n0 823 1020\n1023 401 136\n",
    "4-bit PGM": b"P5 3 2 15\n" + bytes([0, 11, 15, 15, 6, 2]),
    "2-bit PNG": png(3, 2, 2, [bytes([0b00101100]), bytes([0b11100000])]),
    "16-bit PNG": png(3, 2, 16, [row.tobytes() for row in DEEP]),
    "palette PNG": encoded(Image.fromarray(GREYS).convert("RGB").quantize(), "PNG"),
    **{
        f"{mode} {kind}": encoded(Image.fromarray(GREYS).convert(mode), kind)
        for kind, modes in [("PNG", ["L", "LA", "RGB", "RGBA"]), ("BMP", ["L", "P", "RGB"])]
        for mode in modes
    },
}


@pytest.mark.parametrize("kind", IMAGES)
def test_every_image_format_gives_the_same_grid(tmp_path, kind):
    grid = load_map(saved(tmp_path, image=IMAGES[kind]))
    assert grid.data.tolist() == CELLS
    assert (grid.resolution, grid.origin) == (0.05, (-1.5, 2.0, 0.5))
    assert grid.data.flags.writeable


def test_one_bit_images(tmp_path):
    image = encoded(Image.fromarray(np.array([[True, False]])), "PNG")
    assert load_map(saved(tmp_path, image=image)).data.tolist() == [[0, 100]]


WHITE_AND_CLEAR = {
    "alpha": encoded(Image.fromarray(np.uint8([[[255] * 4, [255, 255, 255, 254]]])), "PNG"),
    "palette": encoded(Image.fromarray(np.uint8([[255, 0]])).convert("P"), "PNG", transparency=0),
    "grey key": png(2, 1, 8, [b"\xff\xfe"], [(b"tRNS", b"\0\xfe")]),
    "4-bit key": png(2, 1, 4, [b"\xfe"], [(b"tRNS", b"\0\x0e")]),
    "16-bit key": png(2, 1, 16, [b"\xff\xff\xff\xfe"], [(b"tRNS", b"\xff\xfe")]),
}


@pytest.mark.parametrize("kind", WHITE_AND_CLEAR)
@pytest.mark.parametrize("mode", ["trinary", "scale"])
def test_a_pixel_that_is_not_opaque_is_unknown(tmp_path, kind, mode):
    path = saved(tmp_path, with_keys(mode=mode), WHITE_AND_CLEAR[kind])
    assert load_map(path).data.tolist() == [[0, -1]]


def test_raw_mode_takes_greys_as_values_and_ignores_negate_and_alpha(tmp_path):
    assert row_of(tmp_path, [0, 42, 100, 101, 255], mode="raw", negate=1) == [0, 42, 100, -1, -1]
    clear = encoded(Image.new("LA", (1, 1), (42, 0)), "PNG")
    assert load_map(saved(tmp_path, with_keys(mode="raw"), clear)).data.tolist() == [[42]]


def test_scale_mode_spreads_the_greys_between_the_thresholds(tmp_path):
    keys = {"mode": "scale", "free_thresh": 0.2, "occupied_thresh": 0.6}
    assert row_of(tmp_path, [255, 179, 153, 128, 0], **keys) == [0, 25, 50, 75, 100]


@pytest.mark.parametrize("negate", ["1", "true", "True", '"1"', "yes"])
def test_negate(tmp_path, negate):
    assert row_of(tmp_path, [0, 128, 255], negate=negate) == [0, -1, 100]


def test_a_grey_on_a_threshold_is_judged_in_32_bits(tmp_path):
    # 1 - 153/255 is 0.4 in 64 bits, but in 32 it is just below 0.4.
    assert row_of(tmp_path, [152, 153], occupied_thresh=0.4) == [100, -1]
    assert row_of(tmp_path, [153, 51], occupied_thresh=0.6, free_thresh=0.2, negate=1) == [100, 0]
    assert row_of(tmp_path, [205], free_thresh=0.25) == [0]


@pytest.mark.parametrize("kind", ["binary PGM", "16-bit PGM", "palette PNG", "RGBA PNG"])
def test_unknown_grey_that_is_read_as_free_gets_one_warning(tmp_path, caplog, kind):
    grid = load_map(saved(tmp_path, with_keys(free_thresh=0.25), IMAGES[kind]))
    assert grid.data.tolist() == [[0, -1, 100], [100, 0, 0]]
    (warning,) = caplog.records
    assert (warning.name, warning.levelname) == ("astar_planner", "WARNING")
    assert all(part in warning.message for part in ("map.yaml", "free_thresh", "0.25", "0.196"))


def test_the_warning_counts_the_grey_cells_of_a_whole_large_image(tmp_path, caplog):
    image = encoded(Image.new("L", (1000, 1000), 205), "PPM")
    load_map(saved(tmp_path, with_keys(free_thresh=0.25), image))
    (warning,) = caplog.messages
    assert "1,000,000" in warning


@pytest.mark.parametrize(
    ("pixel", "keys"),
    [
        ((205, 255), {"free_thresh": 0.196}),
        ((254, 255), {"free_thresh": 0.25}),
        ((205, 0), {"free_thresh": 0.25, "mode": "scale"}),
        ((205, 255), {"free_thresh": 0.25, "mode": "raw"}),
        ((205, 255), {"free_thresh": 0.25, "negate": 1}),
    ],
)
def test_no_warning_unless_unknown_grey_is_read_as_free(tmp_path, caplog, pixel, keys):
    load_map(saved(tmp_path, with_keys(**keys), encoded(Image.new("LA", (1, 1), pixel), "PNG")))
    assert caplog.messages == []


AS_TYPED = {
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "exponents": with_keys(resolution="5e-2", origin="[-15E-1, +2, .5]"),
    "quotes": with_keys(resolution='"0.05"', origin="['-1.5', '2', '0.5']", negate="'0'"),
    "block list": with_keys(origin="\n- -1.5\n- 2\n- 0.5"),
    "capitals": CLEAN.replace("trinary", "Trinary").replace("negate: 0", "Negate: FALSE"),
    "tabs and comments": "---\n# café\n" + CLEAN.replace(": ", ":\t").replace("\n", "\t# x\n"),
    "no mode": CLEAN.replace("mode: trinary\n", ""),
    "other keys": CLEAN + "saved_by: {tool: slam, at: [1, 2]}\n",
    "a key repeated alike": CLEAN + "resolution: 5e-2\n",
}


@pytest.mark.parametrize("variant", AS_TYPED)
def test_files_as_people_type_them(tmp_path, variant):
    grid = load_map(saved(tmp_path, AS_TYPED[variant]))
    assert (grid.data.tolist(), grid.resolution, grid.origin) == (CELLS, 0.05, (-1.5, 2.0, 0.5))


def test_names_as_people_choose_them(tmp_path, monkeypatch):
    saved(tmp_path, with_keys(image="./2nd Floor.PGM"), name="2nd Floor.YML")
    (tmp_path / "map.pgm").rename(tmp_path / "2nd Floor.PGM")
    monkeypatch.setenv("HOME", str(tmp_path))
    assert load_map("~/2nd Floor.YML").data.tolist() == CELLS


FAULTS = [
    ("", "it is empty"),
    ("just words", "key: value"),
    (CLEAN.replace("resolution", "resolutoin"), "missing key: resolution"),
    (CLEAN + "resolution: 0.1", "resolution is given twice"),
    (CLEAN.replace("negate", "\tnegate"), "line 5 .*tabs"),
    (CLEAN.replace("mode: ", "mode:\xa0"), "no-break space"),
    ("# café".encode("cp1252") + b"\n", "not UTF-8"),
    ("[" * 5000, "nest"),
    (with_keys(image=""), "image must name .*''"),
    (with_keys(image="lost.pgm"), "lost.pgm: No such file"),
    (with_keys(image="map.yaml"), "not a PGM, PNG"),
    (with_keys(image='"a\\nb.pgm"'), "image must name"),
    (with_keys(resolution="0,05"), "resolution must be a number.*point"),
    (with_keys(resolution="[0.05]"), "resolution must be a single value"),
    (with_keys(resolution=0), "resolution must be a positive"),
    (with_keys(resolution="nan"), "resolution must be a positive"),
    (with_keys(origin="[1, 2]"), "origin must be a list of three"),
    (with_keys(origin="[1, 2, -nan]"), "origin must be finite"),
    (with_keys(negate="maybe"), "negate must be true or false"),
    (with_keys(mode="trinery"), "did you mean 'trinary'"),
    (with_keys(occupied_thresh=65), "occupied_thresh must be from 0 to 1"),
    (with_keys(free_thresh=0.9), "above occupied_thresh"),
]


@pytest.mark.parametrize(("text", "cause"), FAULTS, ids=[cause for _, cause in FAULTS])
def test_a_fault_gets_one_line_with_the_file_and_the_cause(tmp_path, text, cause):
    with pytest.raises(ValueError, match=f"map.yaml: .*{cause}") as refusal:
        load_map(saved(tmp_path, text))
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("kind", ["binary PGM", "text PGM", "RGB PNG", "RGB BMP"])
def test_a_cut_off_image(tmp_path, kind):
    lost = 30 if "PNG" in kind else 5
    with pytest.raises(ValueError, match=r"map\.pgm: the image is cut off"):
        load_map(saved(tmp_path, image=IMAGES[kind][:-lost]))


def test_what_is_no_map_file(tmp_path):
    saved(tmp_path)
    for path, cause in [
        (tmp_path / "lost.yaml", "No such file"),
        (tmp_path, "Is a directory"),
        (tmp_path / "map.pgm", "give the map's YAML file"),
        (None, "must be text or a path"),
    ]:
        with pytest.raises(ValueError, match=cause):
            load_map(path)


@st.composite
def mangled(draw, originals):
    content = bytearray(draw(st.sampled_from(originals)))
    pieces = st.binary(max_size=3) | st.sampled_from([b"9" * 9, b"-", b"\n", b"*a", b"!!", b"["])
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(content)))
        content[at : at + draw(st.sampled_from([0, 1, 4, 1000]))] = draw(pieces)
    return bytes(content)


@settings(max_examples=600)
@given(
    st.tuples(st.just("map.yaml"), mangled([CLEAN.encode()]), st.none())
    | st.tuples(st.just("map.yaml"), st.just(CLEAN), mangled(list(IMAGES.values())))
    | st.tuples(st.just("a.map"), mangled([b"height 2\nwidth 3\nmap\n.@.\nT..\n"]), st.none())
)
def test_a_mangled_file_gives_a_sound_grid_or_a_value_error(tmp_path_factory, files):
    name, text, image = files
    folder = tmp_path_factory.getbasetemp() / "mangled"
    folder.mkdir(exist_ok=True)
    try:
        grid = load_map(saved(folder, text, image, name))
    except ValueError as error:
        assert str(error).startswith(str(folder / name))
        assert "\n" not in str(error)
    else:
        assert set(np.unique(grid.data)) <= {-1, 0, 100}


def test_files_past_the_limits_are_refused_before_they_are_read(tmp_path):
    images = [b"P5 99999 99999 255\n", b"P5 13000 13000 255\n", png(2**30, 2**30, 8, [])]
    paths = []
    for index, image in enumerate(images):
        (tmp_path / str(index)).mkdir()
        paths.append(saved(tmp_path / str(index), image=image))
    paths.append(saved(tmp_path, "height 99999\nwidth 99999\nmap\n", name="claims.map"))
    for name in ("huge.yaml", "huge.map"):
        paths.append(tmp_path / name)
        with paths[-1].open("wb") as sparse:
            sparse.truncate(2**31)
    program = """
        import sys
        cap(30)
        for path in sys.argv[1:]:
            refusal(load_map, path)
    """
    messages = run_capped(program, *paths)
    assert len(messages) == len(paths)
    assert all("the limit is" in message for message in messages)


def test_a_10000_by_10000_image_loads_lean_and_leaves_pillow_as_it_was(tmp_path):
    image = png(10_000, 10_000, 1, [b"\x7f" + b"\xff" * 1249] + [b"\xff" * 1250] * 9999)
    program = """
        import sys, warnings
        from PIL import Image
        before = Image.MAX_IMAGE_PIXELS, list(warnings.filters)
        cap(250)
        data = load_map(sys.argv[1]).data
        assert before == (Image.MAX_IMAGE_PIXELS, warnings.filters)
        print(data.shape, data[-1, 0], np.count_nonzero(data))
    """
    assert run_capped(program, saved(tmp_path, image=image)) == ["(10000, 10000) 100 1"]


def test_every_public_map_loads(shared_maps):
    paths = [*shared_maps.rglob("*.yaml"), *shared_maps.rglob("*.map")]
    assert paths
    for path in paths:
        data = load_map(path).data
        assert (data == 0).any() and (data == 100).any(), path


@pytest.mark.parametrize("name", ["p2_crlf", "p5_16bit", "raw", "scale_alpha"])
def test_a_map_saved_another_way_is_the_same_map(shared_maps, name):
    original = load_map(shared_maps / "ros/nav2_tb3_sandbox/tb3_sandbox.yaml")
    grid = load_map(shared_maps / f"formats/{name}.yaml")
    assert np.array_equal(grid.data, original.data)
    assert (grid.resolution, grid.origin) == (original.resolution, original.origin)
