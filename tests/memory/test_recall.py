import hiero
from hiero.text.bilingual import tmx_bytes

SOURCE, TARGET = "所述负极包含石墨。", "The negative electrode contains graphite."


def test_every_kind_of_corpus_is_remembered_with_its_origin(demo, tmp_path):
    pairs = list(zip(demo["train.zh"], demo["train.en"], strict=True))[:12]
    too_long = "阀门" * 100, "Too long to train on."
    (tmp_path / "a.tmx").write_bytes(tmx_bytes([(*pair, "") for pair in pairs[:6]], ("zh", "en")))
    rows = [*pairs[6:], too_long, ("泵", "Pump"), ("泵", "Pump"), ("泵", "Pumps"), ("轴", "Axle"), ("轴", "Shaft")]
    (tmp_path / "b.tsv").write_text("".join(f"{source}\t{target}\n" for source, target in rows), "utf-8")
    for name, text in (("c.zh", "\n" + SOURCE), ("c.en", "\n" + TARGET)):
        (tmp_path / name).write_text(text, "utf-8")
    hiero.train("zh", "en", [tmp_path / name for name in ("a.tmx", "b.tsv", "c.zh", "c.en")], tmp_path / "m", threads=1)
    translator = hiero.Translator(tmp_path / "m")
    found = [translator.detail(source) for source in (pairs[2][0], too_long[0], "泵", "轴", SOURCE)]
    assert [(result.text, result.origin) for result in found] == [
        (pairs[2][1], "a.tmx, unit 3"),
        (too_long[1], "b.tsv, line 7"),
        ("Pump", "b.tsv, line 9"),
        ("Shaft", "b.tsv, line 12"),
        (TARGET, "c.zh, line 2"),
    ]


def test_a_sentence_is_found_in_its_paragraph(demo_translator):
    result = demo_translator.detail(f"【0012】所述 负极包含石墨。将溶液加热至65℃。{SOURCE}")
    assert result.text == f"[0012] {TARGET} The solution is heated to 65℃. {TARGET}"
    assert [part.answered_by for part in result.parts] == ["memory", "decoder", "memory"]
    assert demo_translator.detail(SOURCE, memory=False).answered_by == "decoder"


def test_the_glossary_outranks_corrections_which_outrank_the_memory(own_model):
    def answer(glossary=None):
        result = hiero.Translator(own_model, glossary=glossary).detail(SOURCE)
        return result.text, result.answered_by

    assert answer({"石墨": "graphite"}) == (TARGET, "memory")
    translator = hiero.Translator(own_model)
    for target in ("The anode has graphite.", "The anode is graphitic."):
        translator.update([(SOURCE, target)])
    assert answer() == ("The anode is graphitic.", "correction")
    text, answerer = answer({"石墨": "plumbago"})
    assert (text.endswith(" plumbago."), answerer) == (True, "decoder")
