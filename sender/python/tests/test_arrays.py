"""Arrays to bytes and headers, and back. These need no connector."""

import ctypes
import json
import random

import numpy
import pytest

import rdmakafka
from rdmakafka._values import to_value

CUBE = numpy.arange(24).reshape(2, 3, 4)
NESTED = [("t", ">M8[ns]"), ('a"[{\\é', [("x", "<f4", (2, 3)), ("y", "u1")], (2,))]
ARRAYS = [
    *(CUBE.astype(name) for name in "? i1 >u2 <f2 >c16 g G S3 >U2 M8[5s] m8".split()),
    CUBE.T,
    CUBE[::-1, 1:, ::2],
    numpy.broadcast_to(numpy.arange(3), (4, 3)),
    numpy.array(1.5),
    numpy.float32(2),
    numpy.empty((0, 5)),
    CUBE.astype(NESTED),
    CUBE.astype(numpy.dtype(NESTED, align=True)).T,
    CUBE.astype([(("A title", "a"), "u1"), ("b", ">i4")]),
    CUBE.astype("u1,f8,i2")[["f2", "f0"]],
    numpy.rec.fromarrays([[1, 2], [3.0, 4.0]]),
]


def encode(array):
    value, headers = to_value(array, True)
    return bytes(value), headers


@pytest.mark.parametrize("array", ARRAYS)
def test_an_array_comes_back(array):
    rebuilt = rdmakafka.to_array(*encode(array))
    assert (rebuilt.dtype, rebuilt.shape) == (array.dtype, array.shape)
    assert numpy.array_equal(rebuilt, array)


def test_the_headers_are_as_documented():
    assert encode(numpy.array([[1, 2]], ">u2").T) == (
        b"\0\1\0\2",
        (("numpy.dtype", b">u2"), ("numpy.shape", b"[2,1]")),
    )


def test_fields_that_a_view_leaves_out_are_not_sent():
    people = numpy.array([(b"ab", b"secret")], [("name", "S2"), ("password", "S6")])
    assert encode(people[["name"]])[0] == b"ab" + bytes(6)


@pytest.mark.parametrize("copy", [True, False])
@pytest.mark.parametrize(
    "value",
    [
        numpy.array([None]),
        numpy.zeros(1, [("a", "i4"), ("b", "O")]),
        numpy.ma.array([1], mask=[True]),
        (ctypes.py_object * 1)(),
        [1, 2],
        7,
    ],
)
def test_what_has_no_bytes_of_its_own_is_refused(value, copy):
    with pytest.raises(TypeError):
        to_value(value, copy)


def structure(format, offset=0, itemsize=8):
    fields = {"names": ["a"], "formats": [format], "offsets": [offset]}
    return json.dumps(fields | {"itemsize": itemsize})


@pytest.mark.parametrize(
    "dtype, shape, complaint",
    [
        (None, "[1]", "missing"),
        ("<u8", None, "missing"),
        ("<u8", "[2]", "describes 16 bytes, but the value has 8"),
        ("<u8", "[-1]", "whole numbers"),
        ("<u8", "[true]", "whole numbers"),
        ("<u8", "[" * 1000, "nested"),
        ("<u8", str([1] * 65), "dimensions"),
        ("|O8", "[1]", "no typestr"),
        ("<u4,O", "[1]", "no typestr"),
        ("__import__('os')", "[1]", "no typestr"),
        ("<U1073741826", "[1]", "numpy.dtype"),
        ("<f16/7", "[1]", "this host has no"),
        ("|V0", "[1]", "no bytes"),
        (structure("|O"), "[1]", "no typestr"),
        (structure("<u8", 2**31 - 1), "[1]", "do not fit"),
        (structure(["<u8", [2**29 + 1]]), "[1]", "too large"),
        pytest.param('{"a":' * 1000, "[1]", "nested", id="deep"),
        pytest.param("{" + " " * 70_000, "[1]", "more than 65536", id="long"),
    ],
)
def test_bad_headers_are_refused(dtype, shape, complaint):
    with pytest.raises(rdmakafka.InvalidArgumentError, match=complaint):
        rdmakafka.to_array(bytes(8), {"numpy.dtype": dtype, "numpy.shape": shape})


def test_damaged_headers_give_an_array_of_the_right_length_or_a_value_error():
    chance = random.Random(1)
    value, headers = encode(CUBE.astype(NESTED))
    refused = 0
    for _ in range(3000):
        damaged = {name: bytearray(text) for name, text in headers}
        text = damaged[chance.choice(list(damaged))]
        text[chance.randrange(len(text))] = chance.choice(b'019[]{}",:-.OUV\xff')
        try:
            assert rdmakafka.to_array(value, damaged).nbytes == len(value)
        except rdmakafka.InvalidArgumentError:
            refused += 1
    assert 0 < refused < 3000


@pytest.mark.parametrize(
    "dtype",
    [
        "<M8[0s]",
        structure(
            [{"names": [], "formats": [], "offsets": [], "itemsize": 0}, [10**9]]
        ),
        structure("<i8").replace('["a"]', '"a"'),
        structure("<i8").replace("{", '{"titles": [[1]], '),
    ],
)
def test_a_dtype_that_would_harm_the_consumer_later_is_refused(dtype):
    headers = [("numpy.dtype", dtype.encode()), ("numpy.shape", b"[1]")]
    with pytest.raises(ValueError):
        rdmakafka.to_array(bytes(8), headers)
