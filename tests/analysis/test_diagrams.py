from tutorlab.analysis import diagrams


def test_a_character_that_no_font_has_is_drawn_as_a_replacement():
    figure = diagrams.transcripts("Replies", [("A model", "Why?", "x \uf02d\x07 y")])
    assert [text.get_text() for text in figure.axes[0].texts] == ["Why?", "x \ufffd\ufffd y"]
