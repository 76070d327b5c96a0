import re

from hypothesis import given
from hypothesis import strategies as st

from tests.support.dashboard import Person, text_of
from tests.support.decisions import project_with
from trueup.web.pages.estate.graph_layout import lay_out

NAMES = list("abcdefg")
EDGES = st.lists(
    st.tuples(st.sampled_from(NAMES), st.sampled_from(NAMES), st.booleans()), unique=True
)


@given(EDGES)
def test_a_line_touches_its_two_ends_and_no_other_node(edges):
    layout = lay_out(NAMES, edges)
    at = {cell: name for name, cell in layout.cells.items()}
    assert len(at) == len(NAMES)
    assert [line.edge for line in layout.lines] == [edge for edge in edges if edge[0] != edge[1]]
    for line in layout.lines:
        touched = [at[cell] for cell in line.cells if cell in at]
        assert tuple(reversed(touched) if line.is_backward else touched) == line.edge[:2]
        columns = [column for column, _ in line.cells]
        assert columns == list(range(columns[0], columns[-1] + 1))


def test_a_name_means_that_one_alone_and_every_user_is_listed(store, tmp_path):
    def calls(*sources):
        return "".join(f'module "m{n}" {{ source = "{s}" }}\n' for n, s in enumerate(sources))

    root = 'provider "aws" {}\n'
    files = {f"team{n}": root + calls("../modules/queue") for n in range(90)} | {
        "app": root + calls("../modules/service", "../modules/queue-fifo"),
        "modules/service": calls("../queue"),
        "modules/queue": 'resource "aws_sqs_queue" "q" {}\n',
        "modules/queue-fifo": 'resource "aws_sqs_queue" "q" {}\n',
    }
    for folder, code in files.items():
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "main.tf").write_text(code)
    person = Person(project_with(store, tmp_path))

    of_app = person.get("/modules?q=app")
    assert set(re.findall("<desc>(.*?)</desc>", of_app.text)) == {
        "app calls modules/service",
        "app calls modules/queue-fifo",
        "modules/service calls modules/queue",
    }
    assert "modules/queue-fifo 1 app" in text_of(of_app)
    of_queue = person.get("/modules?q=modules/queue")
    assert "queue-fifo" not in of_queue.text and "<title>module modules/queue<" in of_queue.text
    listed = text_of(of_queue).partition("Who uses what")[2]
    assert "modules/queue 91 app" in listed and len(set(re.findall(r"team\d+", listed))) == 90
