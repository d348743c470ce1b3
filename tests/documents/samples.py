"""Sample documents, and a stub for the callback that translates their messages."""

from smtmwe.formats.messages import DocumentTranslation

PO_SAMPLE = r"""# A header comment
msgid ""
msgstr ""
"Language: es\n"
"Plural-Forms: nplurals=3; plural=n==1 ? 0 : n<5 ? 1 : 2;\n"
#: a.c:1
msgid "Done"
msgstr ""
"Hecho"

#: a.c:2
#, c-format
msgctxt "menu"
msgid "Delete %s\n"
msgstr ""

#| msgid "old"
msgid "one "
"file"
msgid_plural "many files"
msgstr[0] ""
msgstr[1] ""
msgstr[2] ""

#~ msgid "Gone"
#~ msgstr ""
"""

XLIFF_TEMPLATE = """<?xml version="1.0" encoding="{encoding}"?>
<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">
<file source-language="en-US" target-language="es"><body>
  <!-- a comment -->
  <trans-unit id="1"><source><![CDATA[a < b]]></source><target>hecho ñ</target></trans-unit>
  <group translate="no"><trans-unit id="2"><source>Name</source></trans-unit></group>
  <trans-unit id="3">
    <source>Delete <g id="1">the folder</g><ph id="2">&lt;br&gt;</ph></source>
    <note>keep</note>
  </trans-unit>
  <trans-unit id="4"><source>Title</source><target state="new"/></trans-unit>
</body></file></xliff>
"""
XLIFF_SAMPLE = XLIFF_TEMPLATE.format(encoding="UTF-8")


def create_translation(text):
    """Return `text` as the callback of `fill_catalog` and `fill_xliff` must return it."""
    return DocumentTranslation(text)


def translate_to_uppercase(messages):
    """Uppercase each word of `messages` that has no inline code."""
    return [
        create_translation(" ".join(map(_to_uppercase, message.text.split(" "))))
        for message in messages
    ]


def _to_uppercase(word):
    return word if set(word) & set("<>%{") else word.upper()
