from pathlib import Path

import msgspec
import pytest

from evalreport.core.errors import InputError

BRANDING = Path(__file__).parents[2] / "configs" / "branding"
EXTENDS = '{% extends "evalreport/page.html.j2" %}\n'


@pytest.fixture
def draw(tmp_path, results_of, renderer):
    """Draw a small page with the given files in the template folder."""
    folder = tmp_path / "house style"
    (folder / "sections").mkdir(parents=True)

    def draw(files, sections=("data",)):
        for name, content in files.items():
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return renderer.page(msgspec.structs.replace(results_of("labels"), sections=list(sections)), folder)

    draw.folder = folder
    return draw


def test_the_branded_example(results_of, renderer, words_of):
    page = renderer.page(results_of("branded"), BRANDING)
    assert 'src="data:image/svg+xml;base64,' in page
    assert "--accent: #6d2a78" in page
    assert "For internal review only" in page
    assert '<a href="#sign_off">Sign-off</a>' in page
    assert "measured on 569 rows" in words_of(page, "sign_off")


def test_a_plain_file_is_a_section(draw, words_of):
    page = draw({"sections/next_steps.html.j2": "\ufeff<p>{{ results.rows|count }} rows</p>"}, ["next_steps"])
    assert words_of(page, "next_steps") == "Next steps 600 rows"


def test_a_built_in_section_can_be_extended(draw, words_of):
    source = '{% extends "evalreport/sections/data.html.j2" %}{% block title %}R&amp;D data{% endblock %}'
    assert words_of(draw({"sections/data.html.j2": source}), "data").startswith("R&D data 600 rows")


def test_an_edit_shows_in_the_next_page(draw):
    for text in ("first footer", "second footer"):
        assert text in draw({"page.html.j2": EXTENDS + "{% block footer %}" + text + "{% endblock %}"})


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("{% if %}", "Expected an expression"),
        ("{{ results.titel }}", "titel"),
        ("{{ 1 / 0 }}", "division by zero"),
        ("{{ results.rows|nothing }}", "No filter named 'nothing'"),
        ("{{ report.__class__.__init__.__globals__ }}", "unsafe"),
        ("{{ results.classes.append(1) }}", "unsafe"),
        ("{% include 'missing.html' %}", "there is no template missing.html"),
        ("{% include '../secret.svg' %}", "outside the template folder"),
        ("{{ inline('../secret.svg') }}", "outside the template folder"),
        ("{{ inline('logo.png') }}", "there is no logo.png"),
        ("{{ inline('notes.txt') }}", "cannot be inlined"),
    ],
)
def test_a_fault_is_reported_with_its_place(draw, source, problem):
    (draw.folder.parent / "secret.svg").write_text("secret")
    with pytest.raises(InputError, match=rf"page\.html\.j2:2: .*{problem}"):
        draw({"page.html.j2": EXTENDS + "{% block footer %}" + source + "{% endblock %}"})


def test_a_link_cannot_lead_out_of_the_folder(draw):
    (draw.folder.parent / "secret.svg").write_text("secret")
    (draw.folder / "logo.svg").symlink_to(draw.folder.parent / "secret.svg")
    with pytest.raises(InputError, match="outside the template folder"):
        draw({"page.html.j2": "{{ inline('logo.svg') }}"})


def test_a_page_that_extends_itself_is_told_how_to_extend_ours(draw):
    with pytest.raises(InputError, match="evalreport/NAME"):
        draw({"page.html.j2": '{% extends "page.html.j2" %}'})


def test_a_template_in_another_encoding_is_named(draw):
    with pytest.raises(InputError, match="not UTF-8"):
        draw({"page.html.j2": "café".encode("cp1252")})


def test_what_is_missing_is_named(draw, renderer, results_of, tmp_path):
    with pytest.raises(InputError, match=r"sections/sign_off\.html\.j2"):
        draw({}, ["sign_off"])
    with pytest.raises(InputError, match="folder does not exist"):
        renderer.page(results_of("labels"), tmp_path / "nowhere")
