<?xml version="1.0" encoding="UTF-8"?>
<!-- English, with Universal Dependencies tags. -->
<patterns>
  <!-- Terms and names: traffic light, data protection officer, New York. -->
  <pat>
    <either repeat="{1,4}">
      <pat><w pos="ADJ"/></pat>
      <pat><w pos="NOUN"/></pat>
      <pat><w pos="PROPN"/></pat>
    </either>
    <either>
      <pat><w pos="NOUN"/></pat>
      <pat><w pos="PROPN"/></pat>
    </either>
  </pat>

  <!-- With a participle: operating system, embedded object. -->
  <pat>
    <either>
      <pat><w surface="*ing" pos="VERB"/></pat>
      <pat><w surface="*ed" pos="VERB"/></pat>
    </either>
    <pat repeat="{1,2}"><w pos="NOUN"/></pat>
  </pat>

  <!-- With "of": point of view, Court of Justice, free movement of the workers. -->
  <pat>
    <either repeat="{0,2}">
      <pat><w pos="ADJ"/></pat>
      <pat><w pos="NOUN"/></pat>
      <pat><w pos="PROPN"/></pat>
    </either>
    <either>
      <pat><w pos="NOUN"/></pat>
      <pat><w pos="PROPN"/></pat>
    </either>
    <w surface="of"/>
    <pat repeat="?"><w surface="the"/></pat>
    <either repeat="{0,2}">
      <pat><w pos="ADJ"/></pat>
      <pat><w pos="NOUN"/></pat>
      <pat><w pos="PROPN"/></pat>
    </either>
    <either>
      <pat><w pos="NOUN"/></pat>
      <pat><w pos="PROPN"/></pat>
    </either>
  </pat>

  <!-- Names with a function word: Bosnia and Herzegovina, Agency for Fundamental Rights. -->
  <pat>
    <pat repeat="{1,3}"><w pos="PROPN"/></pat>
    <either>
      <pat><w surface="and"/></pat>
      <pat><w surface="for"/></pat>
      <pat><w surface="on"/></pat>
    </either>
    <pat repeat="{1,3}"><w pos="PROPN"/></pat>
  </pat>

  <!-- Light verbs, with optional words before the noun: take (a long) walk, make use. -->
  <pat>
    <either>
      <pat><w lemma="take" pos="VERB"/></pat>
      <pat><w lemma="make" pos="VERB"/></pat>
      <pat><w lemma="give" pos="VERB"/></pat>
      <pat><w lemma="have" pos="VERB"/></pat>
      <pat><w lemma="do" pos="VERB"/></pat>
      <pat><w lemma="pay" pos="VERB"/></pat>
      <pat><w lemma="put" pos="VERB"/></pat>
      <pat><w lemma="keep" pos="VERB"/></pat>
      <pat><w lemma="raise" pos="VERB"/></pat>
    </either>
    <pat repeat="?" ignore="true">
      <either repeat="{1,3}">
        <pat><w pos="DET"/></pat>
        <pat><w pos="PRON"/></pat>
        <pat><w pos="ADJ"/></pat>
      </either>
    </pat>
    <w pos="NOUN"/>
  </pat>

  <!-- Verbs with a fixed prepositional phrase: take into account, enter into force. -->
  <pat>
    <either>
      <pat><w lemma="take" pos="VERB"/></pat>
      <pat><w lemma="put" pos="VERB"/></pat>
      <pat><w lemma="bring" pos="VERB"/></pat>
      <pat><w lemma="come" pos="VERB"/></pat>
      <pat><w lemma="enter" pos="VERB"/></pat>
      <pat><w lemma="keep" pos="VERB"/></pat>
      <pat><w lemma="bear" pos="VERB"/></pat>
    </either>
    <either>
      <pat><w surface="into"/></pat>
      <pat><w surface="in"/></pat>
    </either>
    <w pos="NOUN"/>
  </pat>

  <!-- Phrasal verbs, with an optional object before the particle: give up, turn (the light) off. -->
  <pat>
    <w pos="VERB"/>
    <pat repeat="?" ignore="true">
      <either repeat="{1,3}">
        <pat><w pos="DET"/></pat>
        <pat><w pos="PRON"/></pat>
        <pat><w pos="ADJ"/></pat>
        <pat><w pos="NOUN"/></pat>
      </either>
    </pat>
    <either>
      <pat><w surface="up"/></pat>
      <pat><w surface="down"/></pat>
      <pat><w surface="out"/></pat>
      <pat><w surface="off"/></pat>
      <pat><w surface="away"/></pat>
      <pat><w surface="back"/></pat>
    </either>
  </pat>
</patterns>
