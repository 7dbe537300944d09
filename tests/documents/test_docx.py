"""python-docx writes the documents and reads the translations."""

import re
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st

import hiero
from hiero.documents.translating import PassageTranslator
from hiero.documents.word_paragraphs import Paragraph


@pytest.fixture
def through(demo_translator, tmp_path):
    def translate(document):
        document.save(tmp_path / "a.docx")
        translate.findings = hiero.translate_document(demo_translator, tmp_path / "a.docx", tmp_path / "b.docx")
        return docx.Document(tmp_path / "b.docx")

    return translate


def test_styles_tables_headers_and_runs(through, tmp_path):
    document = docx.Document()
    document.add_heading("图3是阀门的剖视图。")
    paragraph = document.add_paragraph("该结构可以延", "List Number")
    paragraph.add_run("长")
    paragraph.add_run("电机").bold = True
    paragraph.add_run("的寿命。\t所述负极包含TiO")
    paragraph.add_run("2").font.subscript = True
    paragraph.add_run("。")
    document.add_table(1, 2).cell(0, 1).text = "将溶液加热至65℃。"
    document.sections[0].header.paragraphs[0].text = "所述负极包含石墨。"
    result = through(document)
    heading, paragraph = result.paragraphs
    assert (heading.style.name, heading.text) == ("Heading 1", "Figure 3 is a sectional view of the valve.")
    assert paragraph.style.name == "List Number"
    assert paragraph.text == "The structure can extend the life of the motor.\tThe negative electrode contains TiO2."
    assert [run.text for run in paragraph.runs if run.bold] == ["motor"]
    assert [run.text for run in paragraph.runs if run.font.subscript] == ["2"]
    assert result.tables[0].cell(0, 1).text == "The solution is heated to 65℃."
    assert result.sections[0].header.paragraphs[0].text == "The negative electrode contains graphite."
    with zipfile.ZipFile(tmp_path / "a.docx") as before, zipfile.ZipFile(tmp_path / "b.docx") as after:
        assert before.namelist() == after.namelist()
        assert before.read("word/numbering.xml") == after.read("word/numbering.xml")


def run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


def field(kind):
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'


CODE = field("begin") + "<w:r><w:instrText> REF a </w:instrText></w:r>" + field("separate")
BOX = "<w:r><w:pict><w:txbxContent><w:p>{}</w:p></w:txbxContent></w:pict></w:r>"


def content(through, xml):
    document = docx.Document()
    document.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w', 'r', 'm')}>{xml}</w:p>"))
    output = through(document).paragraphs[0]._p.xml
    return re.sub(r'^<w:p\b[^>]*>\s*|\s*</w:p>\s*$| xml:space="preserve"| xmlns:\w+="[^"]*"|(?<=>)\n\s*', "", output)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('<w:hyperlink w:anchor="a">', "</w:hyperlink>"),
        ('<w:bookmarkStart w:id="1" w:name="a"/>', '<w:bookmarkEnd w:id="1"/>'),
        ('<w:ins w:id="1" w:author="a">', "</w:ins>"),
        ('<w:sdt><w:sdtPr><w:id w:val="1"/></w:sdtPr><w:sdtContent>', "</w:sdtContent></w:sdt>"),
        (CODE, field("end")),
        (field("begin") + CODE + field("end") + field("separate"), field("end")),
        ("", '<w:r><w:footnoteReference w:id="2"/></w:r>'),
    ],
)
def test_what_is_round_a_word_stays_round_it(through, before, after):
    found = content(through, run("该结构可以延长") + before + run("电机") + after + run("的寿命。"))
    expected = run("The structure can extend the life of the ") + before + run("motor") + after + run(".")
    assert found == expected.replace("</w:t></w:r><w:r><w:t>", "")


def test_formulas_and_text_boxes(through):
    formula = "<m:oMath><m:r><m:t>x</m:t></m:r></m:oMath>"
    found = content(through, BOX.format(run("将溶液加热至65℃。")) + run("所述负极包含") + formula + run("。"))
    box = BOX.format(run("The solution is heated to 65℃."))
    assert found == box + run("The negative electrode contains ") + formula + run(".")


def test_settings_that_do_not_show_cut_no_run(through):
    hinted = '<w:r><w:rPr><w:rFonts w:hint="eastAsia"/><w:lang w:val="zh-CN"/></w:rPr><w:t>{}</w:t></w:r>'
    found = content(
        through, hinted.format("将溶液加热至") + run("65") + '<w:proofErr w:type="a"/>' + hinted.format("℃。")
    )
    assert found == '<w:r><w:rPr><w:rFonts/><w:lang w:val="en"/></w:rPr><w:t>The solution is heated to 65℃.</w:t></w:r>'


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"text", "cannot be unpacked"), (b"\xd0\xcf\x11\xe0", "old .doc"), (b"PK\5\6" + bytes(18), "not a Word")],
)
def test_other_files_are_refused(demo_translator, tmp_path, data, message):
    (tmp_path / "a.docx").write_bytes(data)
    with pytest.raises(hiero.InputError, match=message):
        hiero.translate_document(demo_translator, tmp_path / "a.docx", tmp_path / "b.docx")


BOLD = "<w:r><w:rPr><w:b/></w:rPr><w:t>10</w:t></w:r>"
LEAVES = [*map(run, ["电机", "的", "寿命", "延长", "。"]), BOLD, "<w:r><w:tab/></w:r>", "<w:r><w:sym/></w:r>"]
ROUND = [
    CODE + "{}" + field("end"),
    "<w:hyperlink>{}</w:hyperlink>",
    '<w:bookmarkStart w:id="1"/>{}',
    '{}<w:bookmarkEnd w:id="1"/>',
]


@given(
    st.recursive(
        st.sampled_from(LEAVES),
        lambda inner: st.lists(inner, max_size=4).map("".join) | st.builds(str.format, st.sampled_from(ROUND), inner),
    )
)
def test_fields_stay_whole_and_nothing_is_lost(demo_translator, xml):
    element = parse_xml(f"<w:p {nsdecls('w')}>{run('阀门')}{xml}</w:p>")
    paragraph = Paragraph(element, "")
    paragraph.write(PassageTranslator(demo_translator, None)(paragraph.passage).translated.content)
    for tag in ("hyperlink", "bookmarkStart", "bookmarkEnd", "tab", "sym", "instrText"):
        assert len(element.findall(f".//{{*}}{tag}")) == xml.count(f"<w:{tag}")
    fields = "".join(kind[0] for kind in re.findall('fldCharType="(.*?)"', element.xml))
    assert len(fields) == xml.count("fldCharType")
    while "bse" in fields:
        fields = fields.replace("bse", "")
    assert not fields
