import csv
import io

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from corpus.readers import Rejected, Row, Skipped
from corpus.readers.cells import RUINED_IDS
from tests.corpus.readers.reading import part, pick, read

EXPECTED = [("1", "Qué bien, amiga", ("hope",)), ("2", "go away", ("hate",))]
PLAIN = 'id,text,label\n1,"Qué bien, amiga",hope\n2,go away,hate\n'


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.encode("cp1252"),
        "Comments\n\n" + PLAIN,
        "Comments,,\n" + PLAIN,
        "Exported by,Asha\nComments,2\n\n" + PLAIN,
        "Comment,,Annotation\n" + PLAIN,
        PLAIN + ",,\n   \n\n",
        PLAIN.replace("\n", ",\n"),
        PLAIN.replace("hope\n", "hope\nid,text,label\n"),
        "sep=;\nID;Text ;LABEL\n1;Qué bien, amiga;hope\n2;go away;hate",
        'id, text, label\n1, "Qué bien, amiga", hope\n2, go away, hate\n',
        "id\ttext\tlabel\n1.0\tQué bien, amiga\thope\n2.0\tgo away\thate\n",
        '"id"\t"text"\t"label"\n"1"\t"Qué bien, amiga"\t"hope"\n"2"\t"go away"\t"hate"\n',
        "id|text|label\n1|Qué bien, amiga|hope\n2|go away|hate\n",
        "id,text,label\n1,Qué bien, amiga,hope\n2,go\0 away,hate\n",
        "id,label,text\n1,hope,Qué bien, amiga\n2,hate,go away\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(content):
    assert pick(read(content), "id", "text", "labels") == EXPECTED


def test_utf8_with_one_emoji_is_not_taken_for_windows_text():
    text = "Well said!!! ... 🔥"
    assert pick(read(f"text\n{text}\n"), "text") == [text]


def test_every_row_is_accounted_for_with_its_line():
    content = 'id,text,likes\n1,"two\nlines",3\n\n2,,4\n3,a,b,c\n4,' + "x" * 200_001 + ",0\n5,last\n"
    assert read(content) == [
        Row(2, "two\nlines", id="1"),
        Skipped(5, "empty"),
        Rejected(6, "has 4 cells where the table has 3 columns"),
        Rejected(7, "longer than 200,000 characters"),
        Row(8, "last", id="5"),
    ]


def test_a_title_above_a_table_with_no_header():
    found = part("Round one\n\nso glad\thope\ngo away\thate\nwell then\tnone\n")
    assert pick(found.rows(), "line") == [3, 4, 5]
    assert found.warnings == ["What comes before line 3 was taken for a title and left out."]


def test_words_for_nothing_are_comments():
    assert pick(read("text\nNA\nnull\nNone\nnan\ntext\n"), "text") == ["NA", "null", "None", "nan", "text"]


@pytest.mark.parametrize("row", ["{}\thope\n", "hope\t{}\n"])
def test_quotation_marks_in_an_unquoted_tsv_are_kept(row):
    texts = ['"Love is', "plain", 'love"', '"Love" wins', '"Love wins"', '"never closed']
    content = row.format("text").replace("hope", "label") + "".join(map(row.format, texts))
    assert pick(read(content), "text", "labels") == [(text, ("hope",)) for text in texts]


def test_an_unclosed_quotation_mark_in_a_csv_costs_no_other_row():
    assert pick(read('id,text\n1,"open\n2,next\n3,"a, b"\n'), "text") == ['"open', "next", "a, b"]


def test_spilled_tabs_belong_to_the_comment():
    content = "category\ttext\t\t\nhope\tone\t two\t\nhate\tthree\t\t\nnone\t@Mala K\xa0 four\t\tfive\n"
    assert pick(read(content), "text") == ["one\t two", "three", "@Mala K\xa0 four\t\tfive"]


def test_text_spills_up_to_a_column_that_was_added_later():
    assert pick(read("text\t\t\tlabel\none\t two\t\thope\nthree\t\t\thate\n"), "text") == ["one\t two", "three"]


def test_a_tab_in_a_comment_before_its_label():
    content = "so glad\thope\t\ngo\taway\thate\t\nwell then\tnone\t\n"
    assert pick(read(content), "text", "labels") == [
        ("so glad", ("hope",)),
        ("go\taway", ("hate",)),
        ("well then", ("none",)),
    ]


@pytest.mark.parametrize("name", ["comments.txt", "comments.csv", "upload"])
@pytest.mark.parametrize(
    "lines",
    [
        ["Hello, world", "Thanks, sister", "Well, yes"],
        ["[Verse 1]", "one; two", "a\u2028b", "comment", "12"],
        ["Nice", "Good, very good, really", "ok"],
        ["just one"],
        ["[[smile]] so glad", "{} is a set"],
    ],
)
def test_plain_text_has_a_comment_per_line(lines, name):
    found = part("\n".join(lines), name)
    assert (found.format, pick(found.rows(), "text")) == ("Plain text", lines)


def test_only_a_csv_of_one_column_is_unquoted():
    content = 'text\n"one, two"\nthree, four\n"five\nsix"\n'
    assert pick(read(content), "text") == ["one, two", "three, four", "five\nsix"]
    assert pick(read('"Be kind"\nthey said\n', "a.txt"), "text") == ['"Be kind"', "they said"]


def test_long_ids_stay_apart_and_ruined_ones_are_dropped():
    found = part("id,parent,text\n1500000000000000123,,a\n,,b\n1500000000000000124,1.5E+18,c\n1.5E+18,0,d\n")
    assert pick(found.rows(), "id", "parent_id") == [
        ("1500000000000000123", ""),
        ("", ""),
        ("1500000000000000124", ""),
        ("", ""),
    ]
    assert found.warnings == [RUINED_IDS]


def test_a_parent_of_zero_is_real_where_a_row_has_that_id():
    assert pick(read("id,parent_id,text\n0,,a\n1,0,b\n"), "parent_id") == ["", "0"]


@given(
    texts=st.lists(st.text("ab é,;\"\t\n\r😀'", min_size=1).filter(lambda text: text == text.strip()), min_size=1),
    separator=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_a_csv_writer_wrote_comes_back(texts, separator, quoting):
    # Tabs on both sides of a line break can make a quoted comment the very image of two unquoted rows.
    assume(separator != "\t" or not any("\t" in text and len(text.splitlines()) > 1 for text in texts))
    file = io.StringIO()
    rows = [("id", "text", "label"), *((index, text, "hope") for index, text in enumerate(texts))]
    csv.writer(file, delimiter=separator, quoting=quoting).writerows(rows)
    assert pick(read(file.getvalue()), "text") == texts


@pytest.mark.parametrize(
    "content",
    [
        "Round one\nso glad\thope\ngo away\thate\nwell then\tnone\n",
        "Round one,\nhope,so glad\nhate,go away\nnone,well then\n",
        "Round one,,\n1,so glad,hope\n2,go away,hate\n3,well then,none\n",
    ],
)
def test_a_title_directly_above_a_table_with_no_header(content):
    found = part(content)
    assert pick(found.rows(), "text") == ["so glad", "go away", "well then"]
    assert found.warnings == ["What comes before line 2 was taken for a title and left out."]


def test_a_first_comment_with_an_empty_label_is_no_title():
    assert pick(read("not yet\t\nso glad\thope\ngo away\thate\nwell then\tnone\n"), "line") == [1, 2, 3, 4]


@pytest.mark.parametrize(
    "content",
    [
        "\t\ttext\tlabel\nthree\ttwo\tone\thope\n\tfive\tfour\thate\n\t\tso glad\thope\n\t\tgo away\thate\n",
        "label\t\t\ttext\nhope\ttwo\tthree\tone\nhate\tfive\t\tfour\nhope\t\t\tso glad\nhate\t\t\tgo away\n",
        "\ttext\t\t\n0\tone\ttwo\tthree\n1\tfour\tfive\t\n2\tso glad\t\t\n3\tgo away\t\t\n",
    ],
)
def test_spilled_text_is_rejoined_wherever_its_columns_are(content):
    assert pick(read(content), "text") == ["one\ttwo\tthree", "four\tfive", "so glad", "go away"]


def test_spilled_text_in_a_table_with_no_header():
    found = part("hope\tso glad of\tit\t\nhate\tgo away now\t\t\nnone\twell then no\t\t\n")
    assert pick(found.rows(), "text") == ["so glad of\tit", "go away now", "well then no"]
    assert found.warnings == ["The words in column 3 were taken for the rest of the comments and joined to them."]


@pytest.mark.parametrize(
    "content", [",text\nask Asha,so glad\n,go away\n", "text,\nso glad,muy feliz\ngo away,vete ya\n"]
)
def test_other_words_in_an_unnamed_column_are_left_out_with_a_warning(content):
    found = part(content)
    assert pick(found.rows(), "text") == ["so glad", "go away"]
    assert "which has no name, were left out" in found.warnings[0]


@pytest.mark.parametrize("title", ["Title", "Round one", "YouTube comments 2021"])
def test_a_title_with_its_separator_is_known_by_its_words(title):
    found = part(f"{title},\nso glad,hope\ngo away,hate\nwell then,none\n")
    assert pick(found.rows(), "text") == ["so glad", "go away", "well then"]
    assert found.warnings == ["What comes before line 2 was taken for a title and left out."]


@pytest.mark.parametrize("rows", [3, 1200])
@pytest.mark.parametrize("total", ["Total,{}", "TOTAL:,{}", "Grand total: {},", ",Total {}"])
def test_a_last_row_of_totals_is_left_out(rows, total):
    found = part("text,label\n" + "so glad,hope\n" * rows + total.format(rows))
    assert (pick(found.rows(), "text"), found.columns.label) == (["so glad"] * rows, "label")
    assert found.warnings == [f"Line {rows + 2} was taken for a row of totals and left out."]


@pytest.mark.parametrize("last", ["Total,hope,4", "Total,,", "Total,,5", "total 9,,"])
def test_a_last_comment_that_says_total_is_kept(last):
    assert pick(read(f"text,label,likes\nso glad,hope,5\ngo away,hate,6\n{last}\n"), "line") == [2, 3, 4]
