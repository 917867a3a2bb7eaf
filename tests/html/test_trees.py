import pytest
from lxml import etree

from crawler.html.page import Page


@pytest.mark.parametrize(
    ("html", "body"),
    [
        (
            "<title>t</title><nav>a</nav><main><h1>b</h1></main><p>c",
            "<nav>a</nav><main><h1>b</h1></main><p>c</p>",
        ),
        ("<head><title>t</title><header>a</header><body><p>b", "<header>a</header><p>b</p>"),
        (
            '<body><p>a</p><!--$?--><template id="B:0"></template>Wait<i>…</i><!--/$--><p>d</p>'
            '<div hidden id="S:0"><p>b</p><template id="P:1"></template></div><div hidden id="S:1"><p>c</p></div>',
            "<p>a</p><p>b</p><p>c</p><p>d</p>",
        ),
        (
            '<body><!--$?--><template id="B:0"></template><p>Wait</p><!--/$-->',
            '<template id="B:0"></template><p>Wait</p>',
        ),
        (
            '<body><x-a><template shadowrootmode="open"><h2><slot name="t">none</slot></h2><p><slot></slot></p>'
            '<slot name="u">c</slot></template>b<i slot="t">a</i></x-a>',
            '<x-a><h2><i slot="t">a</i></h2><p>b</p>c</x-a>',
        ),
        ('<body><x-a><template shadowrootmode="open">a\x0cb</template></x-a>', "<x-a>a b</x-a>"),
        ("<body><template><p>a</p></template>", "<template><p>a</p></template>"),
    ],
)
def test_the_tree_is_the_one_a_browser_shows(html, body):
    found = etree.tostring(Page(html).tree.find("body"), encoding="unicode", method="html")
    assert found == f"<body>{body}</body>"
