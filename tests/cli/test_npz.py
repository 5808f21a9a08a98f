"""Archives, as numpy and other programs write them."""

import io
import struct
import zipfile

import numpy as np
import pytest
from numpy.testing import assert_array_equal

ROWS = np.arange(6, dtype=np.float32).reshape(3, 2)
WEIGHTS = np.float32([[1, 2], [3, 4]])


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


class Pipe(io.BytesIO):
    """zipfile cannot go back in it, and so puts each entry's length after its data."""

    def seek(self, *_):
        raise OSError


def zipped(entries, method=zipfile.ZIP_DEFLATED, level=None, stream=None, comment=b""):
    stream = stream or io.BytesIO()
    with zipfile.ZipFile(stream, "w", method, compresslevel=level) as archive:
        archive.comment = comment
        for name, content in entries.items():
            archive.writestr(name, content)
    return stream.getvalue()


def with_archive(cli, model, content, *more):
    (cli.folder / "data.npz").write_bytes(content)
    return [*cli.on("run", model), "--inputs-from", "data.npz", *more]


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_each_input_gets_the_array_of_its_name(cli, save):
    save(cli.folder / "data.npz", b=-ROWS, a=ROWS.astype(">f8"), labels=np.array([{}]))
    result = cli.succeed(*cli.on("run", "linear_pair"), "--inputs-from", "data.npz")
    assert '"labels" is no input of the model' in result.stderr
    from_archive = cli.written()
    cli.succeed(*cli.on("run", "linear_pair", {"a": ROWS, "b": -ROWS}))
    assert cli.written() == from_archive


def test_an_input_that_is_named_wins_over_the_archive(cli):
    cli.succeed(*with_archive(cli, "linear", zipped({"x.npy": b"unread"}), "--input", "x=[[1,0]]"))
    assert np.load(cli.out / "y.npy").tolist() == [[1, 2]]


@pytest.mark.parametrize("names", [["x", "other"], ["only"]])
def test_one_input_takes_the_array_of_its_name_or_the_only_one(cli, names):
    content = zipped({f"{name}.npy": npy(ROWS + index) for index, name in enumerate(names)})
    assert_array_equal(cli.run("linear", x=content)["y"], ROWS @ WEIGHTS)


def test_arrays_without_names_are_taken_only_where_there_is_no_choice(cli):
    np.savez(cli.folder / "one.npz", ROWS)
    np.savez(cli.folder / "two.npz", ROWS, ROWS)
    assert "is missing" in cli.fail(*cli.on("run", "linear_pair"), "--inputs-from", "two.npz")
    assert "arr_0, arr_1" in cli.fail(*cli.on("run", "linear"), "--input", "x=two.npz")
    cli.succeed(*cli.on("run", "linear"), "--inputs-from", "one.npz")
    assert_array_equal(np.load(cli.out / "y.npy"), ROWS @ WEIGHTS)


@pytest.mark.parametrize("level", [0, 1, 9])
@pytest.mark.parametrize("count", [0, 1, 65536 - 128, 65536, 400_003])
def test_every_byte_comes_out_of_the_compressor(cli, count, level):
    random = np.random.default_rng(count)
    # Noise, runs, and repeats from as far back as Deflate can reach.
    period = np.concatenate([random.integers(0, 256, 30_000), np.repeat(np.arange(20), 120)])
    array = np.resize(period.astype(np.uint8), count)
    content = zipped({"x.npy": npy(array)}, level=level)
    assert_array_equal(cli.run("identity_uint8", x=content)["y"], array)


def in_zip64(entries):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(zipfile, "ZIP64_LIMIT", 8)
        content = zipped(entries)
    assert b"PK\x06\x06" in content
    return content


X = {"x.npy": npy(ROWS)}
FORMS = {
    "zip64": in_zip64({"first.txt": b"text", **X}),
    "written to a pipe": zipped(X, stream=Pipe()),
    "with a comment": zipped(X, comment=b"made on Tuesday" * 1000),
    "packed by macOS": zipped({**X, "__MACOSX/": b"", "__MACOSX/._x.npy": b"attributes"}),
}


@pytest.mark.parametrize("form", FORMS)
def test_archives_of_other_programs_are_read(cli, form):
    assert cli.succeed(*with_archive(cli, "linear", FORMS[form])).stderr == ""
    assert_array_equal(np.load(cli.out / "y.npy"), ROWS @ WEIGHTS)


def patched(content, signature, offset, form, value):
    start = content.rindex(signature) + offset
    return content[:start] + struct.pack(form, value) + content[start + struct.calcsize(form) :]


STORED, DEFLATED = zipped(X, zipfile.ZIP_STORED), zipped(X)
LISTED, END = b"PK\x01\x02", b"PK\x05\x06"
BAD_ARCHIVES = {
    "truncated": (DEFLATED[:-30], "truncated"),
    "only a signature": (b"PK", "truncated"),
    "a changed number": (patched(STORED, LISTED, -1, "B", 7), "checksum"),
    "a changed name": (patched(STORED, b"PK\x03\x04", 30, "B", 7), "another name"),
    "invalid codes": (patched(DEFLATED, b"PK\x03\x04", 35, "B", 7), "invalid"),
    "compressed data cut": (patched(DEFLATED, LISTED, 20, "<I", 3), "damaged"),
    "longer than listed": (patched(DEFLATED, LISTED, 24, "<I", 100), "another length"),
    "shorter than listed": (patched(DEFLATED, LISTED, 24, "<I", 2**31), "another length"),
    "data past the end": (patched(STORED, LISTED, 20, "<I", 2**31), "past the end"),
    "directory past the end": (patched(STORED, END, 12, "<I", 2**32 - 2), "past the end"),
    "wrong count": (patched(STORED, END, 10, "<H", 9), "number of entries"),
    "encrypted": (patched(STORED, LISTED, 8, "<H", 1), "encrypted"),
    "bzip2": (zipped(X, zipfile.ZIP_BZIP2), "bzip2"),
    "no arrays": (zipped({"model/data.pkl": b"pickle"}), "no .npy file in it"),
    "one name twice": (zipped({**X, "X.npy": b""}).replace(b"X.npy", b"x.npy"), "two arrays"),
    "objects": (zipped({"x.npy": npy(np.array([{}]))}), "pickled"),
    "not an archive": (npy(ROWS), "neither a folder nor an .npz file"),
}


@pytest.mark.parametrize("case", BAD_ARCHIVES)
def test_a_bad_archive_is_named_with_its_fault(cli, case):
    content, cause = BAD_ARCHIVES[case]
    message = cli.fail(*with_archive(cli, "linear", content))
    assert "data.npz" in message
    assert cause in message


def test_the_limit_is_for_all_compressed_arrays_together(cli):
    rows = npy(np.zeros((100_000, 2), np.float32))
    arrays = {"a.npy": rows, "b.npy": rows}
    message = cli.fail(*with_archive(cli, "linear_pair", zipped(arrays), "--max-unpacked=1"))
    assert "would unpack to 2 MiB, and the limit is 1 MiB" in message
    cli.succeed(*with_archive(cli, "linear_pair", zipped(arrays), "--max-unpacked=2"))
    stored = zipped(arrays, zipfile.ZIP_STORED)
    cli.succeed(*with_archive(cli, "linear_pair", stored, "--max-unpacked=0"))


def test_the_limit_counts_what_strings_take_in_memory(cli):
    content = zipped({"x.npy": npy(np.zeros(100_000, "S1"))})
    assert "limit" in cli.fail(*with_archive(cli, "identity_string", content, "--max-unpacked=1"))
