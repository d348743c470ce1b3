"""The placeholder elements, whitespace and length limits of XLIFF units."""

import pytest

from smtmwe.formats.messages import LengthLimit
from smtmwe.formats.xliff import fill_xliff, read_xliff_units
from smtmwe.translation.checks.quality_checks import check_translation

from ..translation.stubs import ENGLISH_SPANISH
from .samples import translate_to_uppercase
from .test_xliff_filling import build_xliff_1, read_target_contents

BOLD_START = '<ph id="1">&lt;b&gt;</ph>'
BOLD_END = '<ph id="2">&lt;/b&gt;</ph>'


@pytest.fixture
def read_messages(create_input_file):
    """Return a function from the content of `<xliff>` to the messages that are translated."""

    def read_content(content):
        messages = []

        def record_messages(batch):
            messages.extend(batch)
            return [None] * len(batch)

        file = create_input_file("a.xlf", f"<xliff>{content}</xliff>")
        fill_xliff(file, "en", "es", record_messages)
        return messages

    return read_content


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (f"{BOLD_START}a{BOLD_END}", "<g00>a</g00>"),
        ('<x id="START_LINK_1"/>a<x id="CLOSE_LINK"/> <x id="PH"/>', "<g00>a</g00> {g02}"),
        ('<x id="1" equiv-text="[i]"/>a<x id="2" equiv-text="[/i]"/>', "<g00>a</g00>"),
        ('<ph id="1" dataRef="d1"/>a<ph id="2" disp="&lt;/u>"/>', "<g00>a</g00>"),
        ('<ph id="1">&lt;mq:rxt val="&amp;lt;b&amp;gt;"/></ph>a' + BOLD_END, "<g00>a</g00>"),
        ('a <ph id="1">&lt;img src="a"/></ph><ph id="2">&lt;p></ph>', 'a <g00/><br n="g01"/>'),
        ('a <ph id="1">{name}</ph>', "a {g00}"),
        ('<x id="1"/>a<x id="2"/>', "[X00X]a[X01X]"),
        ('[X00X] <x id="1"/>', "[X00X] [X0000X]"),
    ],
)
def test_placeholder_becomes_a_tag_that_behaves_as_its_native_code(read_messages, source, expected):
    data = '<originalData><data id="d1">&lt;u></data></originalData>'
    (message,) = read_messages(f"<unit>{data}<segment><source>{source}</source></segment></unit>")
    assert message.text == expected


def test_positional_variables_keep_their_order(read_messages):
    source = '<source><ph id="1">%s</ph> of <ph id="2">%d</ph></source>'
    (message,) = read_messages(f"<trans-unit>{source}</trans-unit>")
    assert message.has_fixed_code_order


@pytest.mark.parametrize(
    ("attributes", "expected"), [("", "open the file"), ('xml:space="preserve"', "open the\n file")]
)
def test_wrapped_source_is_joined_unless_space_is_preserved(read_messages, attributes, expected):
    unit = f"<trans-unit {attributes}><source>open the\n file</source></trans-unit>"
    assert [message.text for message in read_messages(unit)] == [expected]


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ('maxwidth="9" size-unit="char"', (LengthLimit(9),)),
        ('maxwidth="9" maxbytes="12"', (LengthLimit(12, is_in_bytes=True), LengthLimit(9))),
        ('maxwidth="90" size-unit="pixel"', ()),
        ('maxwidth="wide"', ()),
    ],
)
def test_length_limits_are_inherited_from_a_group(read_messages, attributes, expected):
    group = f"<group {attributes}><trans-unit><source>a</source></trans-unit></group>"
    assert [message.length_limits for message in read_messages(group)] == [expected]


def test_segments_share_the_size_restriction_of_their_unit(read_messages):
    segments = "<segment><source>abc</source></segment><segment><source>d</source></segment>"
    messages = read_messages(f'<unit xmlns:s="s" s:sizeRestriction="2,20">{segments}</unit>')
    assert [message.length_limits for message in messages] == [
        (LengthLimit(15),),
        (LengthLimit(5),),
    ]


def test_width_in_pixels_is_reported_as_not_checked(create_input_file):
    unit = '<trans-unit maxwidth="90" size-unit="pixel"><source>a</source></trans-unit>'
    file = create_input_file("a.xlf", f"<xliff>{unit}</xliff>")
    data, _ = fill_xliff(file, "en", "es", translate_to_uppercase)
    assert b'<note>Check: maxwidth="90" is not checked' in data


def test_memoq_status_is_set_and_a_locked_unit_is_skipped(create_input_file):
    units = "".join(
        f'<trans-unit mq:status="NotStarted" {lock}><source>a</source></trans-unit>'
        for lock in ("", 'mq:locked="locked"')
    )
    file = create_input_file("a.mqxliff", f'<xliff xmlns:mq="MQXliff">{units}</xliff>')
    data, _ = fill_xliff(file, "en", "es", translate_to_uppercase)
    assert (data.count(b"MachineTranslated"), data.count(b"NotStarted")) == (1, 1)


def test_pairs_enclose_their_words_and_a_source_without_words_is_copied(fill_with_demo_run):
    sources = [
        f"The {BOLD_START}content{BOLD_END} type",
        'The <x id="1"/>content<x id="2"/> type',
        '<x id="PH"/>',
    ]
    unit_contents = [f"<source>{source}</source>" for source in sources]
    unit_contents.append('<source><x id="1"/></source><target> <x id="1"/></target>')
    data = fill_with_demo_run("a.xlf", build_xliff_1(unit_contents))
    known_pair, opaque_pair, copied_target, existing_target = read_target_contents(data)
    assert f"{BOLD_START}contenido{BOLD_END}" in known_pair
    assert '<x id="1"/>contenido<x id="2"/>' in opaque_pair
    assert (copied_target, existing_target) == ('<x id="PH"/>', ' <x id="1"/>')


@pytest.mark.parametrize(
    ("target", "expected"),
    [('<ph id="1"/>b<ph id="2"/>', []), (f"{BOLD_END}b{BOLD_START}", ["tag"])],
)
def test_check_finds_misnested_placeholders(create_input_file, target, expected):
    content = f"<source>{BOLD_START}a{BOLD_END}</source><target>{target}</target>"
    (unit,) = read_xliff_units(create_input_file("a.xlf", build_xliff_1([content])), "en", "es")
    issues = check_translation(unit.source, unit.target, ENGLISH_SPANISH)
    assert [issue.kind for issue in issues] == expected
