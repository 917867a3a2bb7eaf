import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.errors import BadInputError
from crawler.inputs.seeds import parse_seeds_file, read_seeds

A, B = "https://a.org/", "https://b.org/x,y?p=1,2"


def urls(seeds):
    return [entry.url for entry in seeds.entries]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (f"{A},{B}", [A, B]),
        (f" {B} , A.ORG ", [B, A]),
        ("a.org,b.org/x，c.cn;d.org", [A, "https://b.org/x", "https://c.cn/", "https://d.org/"]),
        ("https://a.org/@1.5,2.5,9z/map,v.html", ["https://a.org/@1.5,2.5,9z/map,v.html"]),
        ("https://a.org/?sites=b.org,c.org", ["https://a.org/?sites=b.org,c.org"]),
        (
            "localhost:8000/a 127.0.0.1 [::1]:81",
            ["http://localhost:8000/a", "http://127.0.0.1/", "http://[::1]:81/"],
        ),
        ("例子.中国", ["https://xn--fsqu00a.xn--fiqs8s/"]),
    ],
)
def test_typed_seeds(typed, expected):
    seeds = read_seeds(typed)
    assert (urls(seeds), seeds.problems) == (expected, [])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("s.txt", f"# mine\n\n{A}  # first\n\n   {B}\n"),
        ("s.txt", f"Sites to crawl\nURL\nA.Org\n{B}"),
        ("s.txt", f"{A}, {B}"),
        ("s.txt", f"A\t{A}\nB\t{B}"),
        ("s.txt", f'"{A}",\n"{B}",'),
        ("s.csv", f"url\n{A}\n{B}\n"),
        ("s.csv", f"{A}\n{B}\n"),
        ("s.csv", f'{A},First\n"{B}","Second, too"\n'),
        (
            "s.csv",
            f'Export of 3 May,,\n,,\nName,Found on,URL\n1.5,https://c.org/,a.org\n,,\n"two\nlines",https://c.org/,"{B}"\n',
        ),
        ("s.csv", f"sep=;\n名称;网址;备注\n甲;{A};好\n乙;{B};\n"),
        ("s.csv", f"name,url\nA,{A}\nB,{B}\n"),
        ("s.csv", f'name,url,owner\nA,{A},me@c.org\nB,"{B}",you@c.org\n'),
    ],
)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r"), ("gbk", "\r\n")]
)
def test_a_file_as_people_save_it_gives_the_same_seeds(tmp_path, name, text, encoding, newline):
    (tmp_path / name).write_text(text, encoding, newline=newline)
    seeds = read_seeds(name, tmp_path)
    assert (urls(seeds), seeds.problems) == ([A, B], [])


@pytest.mark.parametrize(
    ("name", "head", "expected"),
    [
        ("s.csv", "url\n", ["http://h.org/a,b", "http://h.org/c,d", "http://h.org/e"]),
        ("s.csv", "", ["http://h.org/a,b", "http://h.org/c,d", "http://h.org/e"]),
        ("s.csv", "", ["http://h.org/a,b.html"]),
        ("s.txt", "My seeds, March\n", ["http://h.org/a,b", "http://h.org/c,d"]),
        ("s.txt", "", ["http://h.org/tags/a,b.md"]),
        ("s.txt", "", ["http://h.org/a,b.org", "http://h.org/go?to=a,http://b.org/"]),
    ],
)
def test_a_comma_inside_a_url_stays(name, head, expected):
    assert urls(parse_seeds_file(head + "\n".join(expected), name)) == expected


def test_commas_that_could_be_either_are_called_out():
    (problem,) = parse_seeds_file("http://h.org/a,b\nhttp://h.org/c,d", "s.csv").problems
    assert "put `url` above it" in problem


def test_a_bad_line_is_reported_with_its_number_and_the_rest_go_on():
    seeds = parse_seeds_file(f"htp:/a.org\n{A}\n\nftp://me:hunter2@a.org/\n42\nnot a url\n{B}", "s.txt")
    assert urls(seeds) == [A, B]
    assert [problem.split(":")[0] for problem in seeds.problems] == [f"s.txt, line {n}" for n in (1, 4, 5, 6)]
    assert "hunter2" not in str(seeds.problems)


def test_a_file_that_cannot_be_seeds_is_refused_with_its_cause(tmp_path):
    (tmp_path / "book.xlsx").write_bytes(b"PK\x03\x04\0\0")
    (tmp_path / "open.csv").write_text(f'name,url\nA,{A}\nB,"{B}\nC,{A}\n')
    for name, cause in (("book.xlsx", "CSV"), ("missing.txt", "No such file"), ("open.csv", "never closed")):
        with pytest.raises(BadInputError, match=cause):
            read_seeds(name, tmp_path)


def test_seeds_can_be_kept_from_naming_a_file(tmp_path):
    (tmp_path / "s.txt").write_text(A)
    assert urls(read_seeds("s.txt", tmp_path, files=False)) == []


@given(
    st.lists(
        st.builds(
            "https://{}.org/{}{}".format,
            st.text("abxw", min_size=1, max_size=5),
            st.text("abmd", min_size=1, max_size=3),
            st.sampled_from(["", ",1", ",07", ",1,2", ",42,99"]),
        ),
        min_size=1,
    ),
    st.sampled_from(["\n", ",", " ", ", ", "\n\n"]),
)
def test_any_list_of_urls_reads_back(expected, separator):
    assert urls(read_seeds(separator.join(expected))) == expected
    assert urls(parse_seeds_file(separator.join(expected), "s.txt")) == expected


@given(st.lists(st.sampled_from(["http://", "a.org", *',;\t\n"/ #|:[@中%']), max_size=30).map("".join))
def test_any_text_gives_only_http_seeds_or_a_clear_error(text):
    try:
        seeds = parse_seeds_file(text, "s.csv")
    except BadInputError:
        return
    assert all(url.startswith(("http://", "https://")) for url in urls(seeds))
