import gzip
import io
import struct
import zipfile

import pytest

from hiero import InputError
from hiero.text import safe_xml
from hiero.text.safe_xml import parse_xml, read_whole, stream_elements, unzip


def parsed_texts(path):
    return [element.text for element in parse_xml(read_whole(path), path).iter("b")]


def streamed_texts(path):
    return [element.text for element in stream_elements(path, "b")]


@pytest.fixture(params=[parsed_texts, streamed_texts])
def texts(request, tmp_path):
    def read(xml, encoding="utf-8"):
        (tmp_path / "file.xml").write_bytes(xml.encode(encoding))
        return request.param(tmp_path / "file.xml")

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gb18030"])
def test_a_file_names_its_encoding_and_may_name_a_dtd(texts, encoding):
    head = f'<?xml version="1.0" encoding="{encoding}"?><!DOCTYPE a SYSTEM "absent.dtd" [<!ENTITY e "阀">]>'
    assert texts(head + "<a><b>&e;门</b><b>&lt;</b></a>", encoding) == ["阀门", "<"]


@pytest.mark.parametrize(
    "doctype", ['[<!ENTITY e SYSTEM "{text}">]', 'SYSTEM "{dtd}"', '[<!ENTITY % p SYSTEM "{dtd}">%p;]']
)
def test_no_other_file_is_read(texts, doctype, tmp_path):
    (tmp_path / "text").write_text("private")
    (tmp_path / "dtd").write_text('<!ENTITY e "private">')
    with pytest.raises(InputError, match="never read"):
        texts(f"<!DOCTYPE a {doctype.format(text=tmp_path / 'text', dtd=tmp_path / 'dtd')}><a><b>&e;</b></a>")


def test_runaway_entities_and_nesting_are_refused(texts):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    for xml in (f'<!DOCTYPE a [<!ENTITY e0 "x">{entities}]><a><b>&e9;</b></a>', "<a>" * 999 + "</a>" * 999, ""):
        with pytest.raises(InputError, match="this XML cannot be read"):
            texts(xml)


def test_unpacked_size_is_limited_whatever_the_file_declares(monkeypatch, tmp_path):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("part", bytes(5000))
    data = packed.getvalue()
    assert unzip(data, "file") == {"part": bytes(5000)}
    monkeypatch.setattr(safe_xml, "MAX_UNPACKED_BYTES", 4000)
    with pytest.raises(InputError, match="when unpacked"):
        unzip(data, "file")
    with pytest.raises(InputError, match="cannot be unpacked"):
        unzip(data.replace(struct.pack("<I", 5000), struct.pack("<I", 50)), "file")
    (tmp_path / "file.gz").write_bytes(gzip.compress(bytes(5000)))
    with pytest.raises(InputError, match="when unpacked"):
        read_whole(tmp_path / "file.gz")
