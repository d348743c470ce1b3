<?xml version="1.0" encoding="UTF-8"?>
<!-- Any language with Universal Dependencies tags. Modifiers may precede or follow the noun. -->
<patterns>
  <!-- Modifiers before a noun; compounds; names. -->
  <pat>
    <either repeat="{1,3}">
      <pat><w pos="ADJ"/></pat>
      <pat><w pos="NOUN"/></pat>
      <pat><w pos="PROPN"/></pat>
    </either>
    <either>
      <pat><w pos="NOUN"/></pat>
      <pat><w pos="PROPN"/></pat>
    </either>
  </pat>

  <!-- Adjectives after a noun. -->
  <pat>
    <pat repeat="{1,2}"><w pos="NOUN"/></pat>
    <pat repeat="{1,2}"><w pos="ADJ"/></pat>
  </pat>

  <!-- Two nouns and an adposition. -->
  <pat>
    <pat repeat="?"><w pos="ADJ"/></pat>
    <either>
      <pat><w pos="NOUN"/></pat>
      <pat><w pos="PROPN"/></pat>
    </either>
    <pat repeat="?"><w pos="ADJ"/></pat>
    <w pos="ADP"/>
    <pat repeat="?"><w pos="ADJ"/></pat>
    <either>
      <pat><w pos="NOUN"/></pat>
      <pat><w pos="PROPN"/></pat>
    </either>
    <pat repeat="?"><w pos="ADJ"/></pat>
  </pat>

  <!-- A verb and a bare noun, as in light-verb constructions. -->
  <pat>
    <w pos="VERB"/>
    <w pos="NOUN"/>
  </pat>

  <!-- Light verbs and verb particles at any distance. This needs a parsed corpus. -->
  <pat>
    <w id="v" pos="VERB"/>
    <pat repeat="{0,6}" ignore="true"><w/></pat>
    <either>
      <pat><w syndep="compound:prt:v"/></pat>
      <pat><w syndep="compound:lvc:v"/></pat>
    </either>
  </pat>
</patterns>
