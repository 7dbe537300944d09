import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

import hiero


@pytest.fixture
def paragraph(translated):
    return lambda content: re.search(
        "<p>(.*)</p>", translated("p.xml", f"<patent><abstract><p>{content}</p></abstract></patent>"), re.DOTALL
    )[1]


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("该结构可以延长<b>电机</b>的<i>寿命</i>。", "The structure can extend the <i>life</i> of the <b>motor</b>."),
        ("<b>基站向服务器发送请求。</b>", "<b>The base station sends a request to the server.</b>"),
        ("该结构可以延长电<u>机</u>的寿命。", "The structure can extend the life of the <u>motor</u>."),
        (
            '<figref idref="f3">图3</figref>是阀门的剖视图。',
            '<figref idref="f3">Figure 3</figref> is a sectional view of the valve.',
        ),
        ("加热器(<b>14</b>)固定在底座(11)上。", "The heater (<b>14</b>) is fixed on the base (11)."),
        ("所述负极包含Al<sub>2</sub>O<sub>3</sub>。", "The negative electrode contains Al<sub>2</sub>O<sub>3</sub>."),
        ("所述负极包含Li<sub>1-x</sub>。", "The negative electrode contains Li<sub>1-x</sub>."),
        ('所述负极包含<img file="a.tif"/>。', 'The negative electrode contains <img file="a.tif"/>.'),
        ("所述负极包含<maths><mi>电</mi></maths>。", "The negative electrode contains <maths><mi>电</mi></maths>."),
        ("将溶液加热至65℃。<br/>基站<!--x-->向服务器发送请求。",
         "The solution is heated to 65℃.<br/>The base station<!--x--> sends a request to the server."),
        ("\n  所述涂层的厚\n  度为25微米。\n", " The thickness of the coating is 25 micrometers. "),
        ("See <b>a &lt; b</b>\n here", "See <b>a &lt; b</b>\n here"),
    ],
)  # fmt: skip
def test_markup_follows_its_words(paragraph, source, target):
    assert paragraph(source) == target


@pytest.mark.parametrize(
    "formula",
    ["10<sup>-3</sup>", "2×10<sup>6</sup>", "10<sup>10</sup>", "5<sub>10</sub>", "10<sup>-0.5</sup>", "2<sup>n</sup>"],
)
def test_a_script_is_not_read_as_more_digits(paragraph, formula):
    assert formula in paragraph(f"所述涂层的厚度为{formula}微米。")


def test_full_width_formulas_are_narrowed(paragraph):
    assert "10 m<sup>2</sup>" in paragraph("所述涂层的厚度为１０ｍ<sup>２</sup>。")
    assert "2<sup>n</sup>" in paragraph("所述涂层的厚度为２<sup>ｎ</sup>微米。")


def test_a_quantity_with_a_superscript_is_still_a_quantity(paragraph):
    assert "10-20 g/cm<sup>3</sup>" in paragraph("所述涂层的厚度为10～20g/cm<sup>3</sup>。")


def test_a_stored_sentence_keeps_its_markup(paragraph, translated):
    assert (
        paragraph("<b>传感器</b>测量<i>液体</i>的温度。")
        == "The <b>sensor</b> measures the temperature of the <i>liquid</i>."
    )
    assert translated.findings.sentences == {"memory": 1}


PATENT = """<?xml version="1.0" encoding="{}"?>
<!DOCTYPE patent SYSTEM "absent.dtd">
<patent lang="zh"><bibliographic-data><invention-title>阀门</invention-title><name>电机</name></bibliographic-data>
<abstract lang="ja"><p>電池。</p></abstract>
<description><p num="0001">将溶液加热至65℃。<tables><table><row><entry>温度</entry><entry>65</entry></row></table></tables></p></description>
<claims><claim id="c2" num="2"><claim-text>2. 根据<claim-ref idref="c1">权利要求1</claim-ref>所述的电池，其特征在于：<claim-text>所述壳体由钢制成。</claim-text></claim-text></claim></claims>
</patent>"""  # noqa: E501


@pytest.mark.parametrize("encoding", ["UTF-8", "GB18030", "UTF-16"])
def test_a_whole_patent(translated, encoding):
    output = translated("p.xml", PATENT.format(encoding), encoding)
    root = etree.fromstring(output.encode())
    assert [e.tag for e in root.iter()] == [e.tag for e in etree.fromstring(PATENT.format("UTF-8").encode()).iter()]
    assert '<!DOCTYPE patent SYSTEM "absent.dtd">' in output
    assert (root.get("lang"), root.findtext(".//name"), root.findtext("abstract/p")) == ("en", "电机", "電池。")
    assert root.findtext(".//invention-title").lower().endswith("valve")
    assert root.findtext(".//entry").lower().endswith("temperature")
    assert root.findtext(".//claim-ref") == "claim 1"
    assert root.findtext(".//claim-text/claim-text") == "The housing is made of steel."
    assert "(ja)" in translated.findings.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<a><b>电池</b></a>", "no abstract"),
        ('<a lang="de"><abstract>Ventil</abstract></a>', "declared as de"),
        ("<a><abstract>电池</a>", "p.xml:1: this XML cannot be read"),
        ('<!DOCTYPE a [<!ENTITY e SYSTEM "secret.txt">]><a><abstract>&e;</abstract></a>', "never read"),
    ],
)
def test_refusals_write_nothing(translated, tmp_path, text, message):
    (tmp_path / "secret.txt").write_text("secret")
    with pytest.raises(hiero.InputError, match=message):
        translated("p.xml", text)
    assert not (tmp_path / "out-p.xml").exists()


WORDS = st.sampled_from(
    [
        "电机",
        "的",
        "寿",
        "命",
        "延长",
        "。",
        "，",
        " ",
        "10",
        "-3",
        "H",
        "(14)",
        "xQaZ",
        "\ufffc",
        "<img/>",
        "<br/>",
        "<x/>",
    ]
)
TAGS = st.sampled_from(["b", "sub", "sup", "figref", "crossref"])
CONTENT = st.recursive(
    st.lists(WORDS, max_size=4).map("".join),
    lambda inner: st.lists(inner | st.builds("<{0}>{1}</{0}>".format, TAGS, inner), max_size=4).map("".join),
)


@given(CONTENT)
def test_no_element_but_formatting_is_ever_lost_or_doubled(demo_translator, tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "any.xml"
    path.write_text(f"<abstract><p>阀门{content}</p></abstract>", "utf-8")
    hiero.translate_document(demo_translator, path, path.with_suffix(".out"))
    before, after = etree.parse(path), etree.parse(path.with_suffix(".out"))
    for tag in ("figref", "crossref", "img", "br", "x"):
        assert len(after.findall(f".//{tag}")) == len(before.findall(f".//{tag}"))
    text = [etree.tostring(tree, method="text", encoding="unicode") for tree in (before, after)]
    assert text[1].count("xQ") == text[0].count("xQ")
