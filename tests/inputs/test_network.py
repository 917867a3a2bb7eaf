import ssl

import pytest
import trustme

from crawler.config.options import Options, masked, with_variables
from crawler.errors import BadInputError
from crawler.inputs.order import read_order

BOTH = "http://me:p%40ss@a.test:3128\nhttp://10.0.0.2:8080"


@pytest.mark.parametrize(
    "saved",
    [
        BOTH,
        "\ufeff# ours\r\n\r\n a.test:3128:me:p@ss \r\n10.0.0.2:8080  # spare\r\n10.0.0.2:8080",
        "Our proxies,,,\nhost,port,user,password\na.test,3128,me,p@ss\n,,,\n10.0.0.2,8080,,\n",
        '代理\n"HTTP://me:p%40ss@a.test:3128";\n10.0.0.2：8080',
    ],
)
def test_a_file_of_proxies_is_read_as_people_save_it(tmp_path, saved):
    (tmp_path / "list.txt").write_text(saved, "utf-8", newline="")
    (tmp_path / "crawl.toml").write_text('proxy = "list.txt"\n[sites."b.test"]\nproxy = "list.txt"')
    options = read_order({"config": str(tmp_path / "crawl.toml")}).options
    assert options.proxy == options.for_host("b.test").proxy == BOTH


@pytest.mark.parametrize("between", [",", ", ", " ", "，", ";"])
def test_proxies_can_be_typed_as_a_list_and_a_password_can_hold_the_separator(between):
    proxies = ["http://a.test:1", "socks5://me:1,x@b.test:2", "http://c.test:3"]
    assert Options.parse({"proxy": between.join(proxies).replace("http://", "")}).proxy.split() == proxies
    assert Options.parse({"proxy": proxies}).proxy.split() == proxies


def test_every_password_in_a_list_is_masked_and_a_variable_may_hold_a_list(monkeypatch):
    options = Options.parse(
        {"proxy": ["http://u:s3cret@a:1", "socks5://u:${PW}@b:2", "u:s3cret@c:3", "${MORE}"]}
    )
    shown = masked(options.given())["proxy"]
    assert shown.split() == ["http://***@a:1", "socks5://u:${PW}@b:2", "http://***@c:3", "${MORE}"]
    monkeypatch.setenv("PW", "pw")
    monkeypatch.setenv("MORE", "d:4,e:5")
    assert with_variables(options).proxy.split()[-2:] == ["http://d:4", "http://e:5"]


def test_certificates_are_read_from_der_or_pem_and_a_key_beside_them_is_dropped(tmp_path):
    authority = trustme.CA()
    pem = authority.cert_pem.bytes().decode()
    (tmp_path / "a.crt").write_bytes(ssl.PEM_cert_to_DER_cert(pem))
    (tmp_path / "a.pem").write_bytes(
        (authority.private_key_pem.bytes() + pem.encode()).replace(b"\n", b"\r\n")
    )
    for name in ("a.crt", "a.pem"):
        assert read_order({"ca_certificates": str(tmp_path / name)}).options.ca_certificates == pem.strip()


def test_a_caller_without_files_reads_none(tmp_path):
    trustme.CA().cert_pem.write_to_path(tmp_path / "a.pem")
    (tmp_path / "a.txt").write_text(BOTH)
    for given in ({"ca_certificates": str(tmp_path / "a.pem")}, {"proxy": str(tmp_path / "a.txt")}):
        with pytest.raises(BadInputError, match=r"^bad "):
            read_order(given, files=False)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"proxy": "missing.txt"}, "cannot read the proxy file"),
        ({"proxy": "bad.txt"}, "line 2"),
        ({"proxy": "socks4://u:s3cret@a.test:1"}, "socks5://"),
        ({"proxy": "http://u:s3cret/x@a.test:1"}, "bad proxy"),
        ({"ca_certificates": "bad.txt"}, "holds no certificate"),
        ({"allow_networks": "198.18.0.0/15, intranet"}, "'intranet' is not a range"),
    ],
)
def test_bad_values_name_their_cause_and_no_password(tmp_path, monkeypatch, given, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bad.txt").write_text("a.test:1\nu:s3cret@b.test\n")
    with pytest.raises(BadInputError, match=cause) as raised:
        read_order(given)
    assert "s3cret" not in str(raised.value)
