import pytest

from faithfulness.domain import Tag
from faithfulness.errors import UserError
from faithfulness.files.tag_list import read_tags, tag_records
from tests.files.test_writing import FORMATS, written
from tests.files.workbook import workbook


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_reads_back(format):
    tags = [
        Tag(
            "Login, signup", "module", "= getting in", ("登录、注册", "Auth"), True, {"zh": "这与登录有关。"}
        ),
        Tag("007"),
    ]
    assert read_tags(written(format, *tag_records(tags)), f"tags.{format}") == tags


def test_chinese_columns():
    text = "标签表\n标签名称,类型,说明,别名,单选\n导出,模块,导出报表,Export、下载,是\n"
    assert read_tags(text.encode(), "tags.csv") == [Tag("导出", "模块", "导出报表", ("Export", "下载"), True)]


def test_one_column_keeps_commas_and_drops_repeats():
    tags = read_tags("tag\nLogin, signup\n标签\nBUG\nbug\n".encode(), "tags.csv")
    assert [tag.name for tag in tags] == ["Login, signup", "标签", "BUG"]


def test_the_list_is_found_beside_a_sheet_of_feedback():
    data = workbook({"Rows": [["text", "label"], ["Slow", "A"]], "Tags": [["tag", "kind"], ["B", "type"]]})
    assert read_tags(data, "week.xlsx") == [Tag("B", "type")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("BUG\n标签\nSpeed", "no “tag” column"),
        ("tag,kind\n,type", "Line 2: The tag is missing"),
        ("tag,kind\nBUG,type\nbug,module", "Line 3: “bug” is listed twice"),
        ("tag,one_a_row\nBUG,maybe", "Line 2: “maybe”"),
        ("tag,tag\nA,B", "Several columns"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(UserError, match=cause):
        read_tags(text.encode(), "tags.csv")
