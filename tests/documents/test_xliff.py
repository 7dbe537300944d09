import re

import pytest

import hiero
from hiero.text.bilingual import read_xliff

ONE = """<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file original="a" datatype="xml" source-language="zh-CN"><body>{}</body></file></xliff>"""
TWO = """<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="zh" trgLang="en-GB">
<file id="f"><unit id="1">{}</unit></file></xliff>"""
SOURCE, TARGET = "该结构可以延长{}电机{}的寿命。", "The structure can extend the life of the {}motor{}."


def targets(output):
    return re.findall("<target[^>]*>(.*?)</target>", output)


@pytest.mark.parametrize(
    ("version", "tags"),
    [
        (1, ('<g id="1">', "</g>")),
        (1, ('<bpt id="1">&lt;b&gt;</bpt>', '<ept id="1">&lt;/b&gt;</ept>')),
        (1, ('<bx id="1" rid="r"/>', '<ex id="2" rid="r"/>')),
        (1, ('<g id="1"><mrk mtype="term">', "</mrk></g>")),
        (1, ("", '<it id="1" pos="open">x</it>')),
        (2, ('<pc id="1">', "</pc>")),
        (2, ('<sc id="1"/>', '<ec startRef="1"/>')),
    ],
)
def test_inline_tags_move_with_their_words(translated, version, tags):
    source = f"<source>{SOURCE.format(*tags)}</source>"
    frame = ONE.format('<trans-unit id="1">{}</trans-unit>') if version == 1 else TWO.format("<segment>{}</segment>")
    output = translated("a.xlf", frame.format(source))
    assert targets(output) == [TARGET.format(*tags)]
    assert source in output


def test_placeholders_and_scripts(translated):
    sources = [
        '<x id="1"/>所述负极包含<x id="2"/>。<x id="3"/>',
        '所述负极包含<mrk mtype="protected">石墨</mrk>。',
        '所述涂层的厚度为10<g id="1">-3</g>微米。',
    ]
    units = "".join(f'<trans-unit id="{n}"><source>{source}</source></trans-unit>' for n, source in enumerate(sources))
    first, second, third = targets(translated("a.xliff", ONE.format(units)))
    assert first == '<x id="1"/>The negative electrode contains <x id="2"/>.<x id="3"/>'
    assert second == 'The negative electrode contains <mrk mtype="protected">石墨</mrk>.'
    assert '10<g id="1">-3</g>' in third


def test_only_open_targets_are_filled(translated, tmp_path):
    source = "<source>将溶液加热至65℃。</source>"
    units = [
        f'<trans-unit id="1">{source}<target>Mine.</target></trans-unit>',
        f'<group translate="no"><trans-unit id="2">{source}</trans-unit></group>',
        f'<trans-unit id="3">{source}<target state="needs-translation">Old.</target></trans-unit>',
        f'<trans-unit id="4">{source}<target>将溶液加热至65℃。</target></trans-unit>',
        f'<trans-unit id="5" approved="yes">{source}<target>将溶液加热至65℃。</target></trans-unit>',
        '<trans-unit id="6"><source>所述负极包含石墨。</source><target/><note>n</note></trans-unit>',
    ]
    output = translated("a.xlf", ONE.format("".join(units)))
    heated, stored = "The solution is heated to 65℃.", "The negative electrode contains graphite."
    assert targets(output) == ["Mine.", heated, heated, "将溶液加热至65℃。", stored]
    assert re.findall('qualifier="(.*?)"', output) == ["mt-suggestion", "mt-suggestion", "leveraged-tm"]
    assert 'target-language="en"' in output
    assert list(read_xliff(tmp_path / "out-a.xlf", ("zh", "en")))[-1].target == stored
    assert translated("again.xlf", output) == output


def test_segments_are_filled_one_by_one(translated):
    one, two = "将溶液加热至65℃。", "图3是阀门的剖视图。"
    cut = '<mrk mtype="seg" mid="1">{}</mrk><mrk mtype="seg" mid="2">{}</mrk>'
    sources = f"<source>{one}{two}</source><seg-source>{cut.format(one, two)}</seg-source>"
    unit = f'<trans-unit id="1">{sources}{{}}</trans-unit>'
    heated, figure = "The solution is heated to 65℃.", "Figure 3 is a sectional view of the valve."
    whole = cut.replace("><", "> <").format(heated, figure)
    assert targets(translated("a.sdlxliff", ONE.format(unit.format("")))) == [whole]
    half = unit.format(f"<target>{cut.format('Mine. ', '')}</target>")
    assert targets(translated("a.sdlxliff", ONE.format(half))) == [cut.format("Mine. ", figure)]
    segments = "".join(f"<segment><source>{source}</source></segment>" for source in (one, two))
    assert targets(translated("a.xml", TWO.format(segments))) == [heated + " ", figure]


def test_other_languages_are_refused(translated):
    with pytest.raises(hiero.InputError, match="asks for zh to de"):
        translated("a.xlf", TWO.replace("en-GB", "de").format(""))
