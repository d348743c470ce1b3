<?xml version="1.0" encoding="UTF-8"?>
<!-- Text with no tagger. The tags come from function-words.txt and from corpus statistics:
     WORD is a content word, OPEN a content word that seldom ends a phrase, VERB one that takes
     objects, OF "of" or its equivalent, ADP another preposition, DET a determiner and PRT a verb particle. -->
<patterns>
  <!-- A sequence of content words: traffic light, tarjeta gráfica. -->
  <pat>
    <either repeat="{1,3}">
      <pat><w pos="WORD"/></pat>
      <pat><w pos="OPEN"/></pat>
    </either>
    <w pos="WORD"/>
  </pat>

  <!-- Such sequences, linked by "of": point of view, base de datos relacional. -->
  <pat>
    <either repeat="{1,2}">
      <pat><w pos="WORD"/></pat>
      <pat><w pos="OPEN"/></pat>
    </either>
    <pat repeat="{1,2}">
      <w pos="OF"/>
      <either repeat="?">
        <pat><w pos="WORD"/></pat>
        <pat><w pos="OPEN"/></pat>
      </either>
      <w pos="WORD"/>
    </pat>
  </pat>

  <!-- Phrasal verbs: give up. -->
  <pat>
    <either>
      <pat><w pos="WORD"/></pat>
      <pat><w pos="OPEN"/></pat>
      <pat><w pos="VERB"/></pat>
    </either>
    <w pos="PRT"/>
  </pat>
</patterns>
