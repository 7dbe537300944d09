import gzip

import openpyxl
import pytest

from hiero import InputError
from hiero.text.pair_files import read_pair_file

PAIRS = [("电池", "battery, flat"), ("阀门", 'the "valve"'), ("泵", "pump")]


def pairs(path, text=None):
    if text is not None:
        path.write_bytes(text.encode())
    return [row[1:] for row in read_pair_file(path, ("zh", "en")).rows]


TSV = '电池\tbattery, flat\n阀门\tthe "valve"\n泵\tpump\n'
CSV = '电池,"battery, flat"\n阀门,"the ""valve"""\n泵,pump\n'


@pytest.mark.parametrize(
    "text",
    [
        TSV,
        CSV,
        CSV.replace("\n", "\r"),
        "\ufeffsource\ttarget\r\n" + TSV.replace("\n", "\r\n"),
        "Pump terms\n\n中文,英文\n" + CSV + ",\n\n",
        '电池\tbattery, flat\n阀门\t"the ""valve"""\n泵\tpump',
        'sep=;\n电池;battery, flat\n阀门;"the ""valve"""\n泵;pump\n',
        'battery, flat\t电池\nthe "valve"\t阀门\npump\t泵\n',
        'ID\tEnglish\tNote\tzh-CN\n1\tbattery, flat\tchecked\t电池\n2\tthe "valve"\t\t阀门\n3\tpump\tnew\t泵\n',
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    assert pairs(tmp_path / "a.csv", text) == PAIRS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CSV + "轴,shaft, long\n", r"a.csv:4: this row has 3 cells"),
        (CSV + '轴,"shaft\n', "a.csv:4: a quoted cell"),
        ("电池\n阀门\n", "two columns"),
        ("battery\nvalve|valves\npump\nshaft\n", "two columns"),
        ("电池\tbattery\tBatterie\n阀门\tvalve\tVentil\n", "3 columns of text"),
    ],
)
def test_a_doubtful_table_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        pairs(tmp_path / "a.csv", text)


def test_a_workbook_gives_all_its_visible_sheets(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Terms"], ["Chinese", "English"], *PAIRS[:2]):
        book.active.append(row)
    book.create_sheet().append(PAIRS[2])
    book.create_sheet().append(["旧", "old"])
    book.worksheets[2].sheet_state = "hidden"
    book.save(tmp_path / "a.xlsx")
    assert pairs(tmp_path / "a.xlsx") == PAIRS


TMX = """<?xml version="1.0" encoding="UTF-16"?><!DOCTYPE tmx SYSTEM "tmx14.dtd"><tmx version="1.4"><header/><body>
<tu><tuv xml:lang="EN-US"><seg>H<bpt i="1">&lt;sub&gt;</bpt>2<ept i="1">&lt;/sub&gt;</ept>O &amp;
  <hi>oil</hi></seg></tuv><tuv xml:lang="de"><seg>Öl</seg></tuv><tuv xml:lang="zh_CN"><seg>水和油</seg></tuv></tu>
<tu><tuv lang="ZH"><seg>泵</seg></tuv><tuv lang="en"><seg>a<ph type="lb"/>pump</seg></tuv></tu></body></tmx>"""


def test_tmx(tmp_path):
    (tmp_path / "a.TMX.gz").write_bytes(gzip.compress(TMX.encode("utf-16")))
    assert pairs(tmp_path / "a.TMX.gz") == [("水和油", "H2O & oil"), ("泵", "a pump")]
    with pytest.raises(InputError, match="it has de, en, zh"):
        list(read_pair_file(tmp_path / "a.TMX.gz", ("ja", "en")).rows)


def test_xliff_gives_only_what_was_translated(tmp_path):
    text = """<xliff version="1.2"><file source-language="en" target-language="zh"><body>
    <trans-unit id="1"><source>a <g id="1">pump</g></source><target>泵</target></trans-unit>
    <trans-unit id="2"><source>valve</source><target state="new">阀</target></trans-unit>
    <trans-unit id="3"><source>cell</source><alt-trans><target>电池</target></alt-trans></trans-unit>
    </body></file></xliff>"""
    assert [pair for pair in pairs(tmp_path / "a.xlf", text) if all(pair)] == [("泵", "a pump")]


def test_tbx_prefers_what_it_says_is_preferred(tmp_path):
    def term(text, status):
        return f'<tig><term>{text}</term><termNote type="administrativeStatus">{status}Term-admn-sts</termNote></tig>'

    def concept(source, *targets):
        sections = {"zh": term(source, "admitted"), "en": "".join(targets)}
        return (
            "<termEntry>"
            + "".join(f'<langSet xml:lang="{k}">{v}</langSet>' for k, v in sections.items())
            + "</termEntry>"
        )

    first = concept("电池", term("cell", "admitted"), term("battery", "preferred"))
    second = concept("阀", term("cock", "deprecated"), term("valve", "admitted"))
    assert pairs(tmp_path / "a.tbx", f"<martif>{first}{second}</martif>") == [("电池", "battery"), ("阀", "valve")]


def test_a_table_with_no_translation_at_all_is_refused(tmp_path):
    with pytest.raises(InputError, match="no row has both"):
        pairs(tmp_path / "a.csv", "source,target\n电池,\n泵,\n")
