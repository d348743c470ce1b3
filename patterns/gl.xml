<?xml version="1.0" encoding="UTF-8"?>
<!-- Galician, with Universal Dependencies tags. Contractions may be one token or two. -->
<patterns>
  <!-- A noun and its modifiers: tarxeta gráfica. -->
  <pat>
    <w pos="NOUN"/>
    <either repeat="{1,3}">
      <pat><w pos="ADJ"/></pat>
      <pat><w pos="NOUN"/></pat>
      <pat><w pos="PROPN"/></pat>
    </either>
  </pat>

  <!-- With "de": base de datos, folla de cálculo activa. -->
  <pat>
    <either>
      <pat><w pos="NOUN"/></pat>
      <pat><w pos="PROPN"/></pat>
    </either>
    <pat repeat="?"><w pos="ADJ"/></pat>
    <pat repeat="{1,2}">
      <either>
        <pat><w surface="de"/></pat>
        <pat><w surface="do"/></pat>
        <pat><w surface="da"/></pat>
        <pat><w surface="dos"/></pat>
        <pat><w surface="das"/></pat>
      </either>
      <pat repeat="?"><w pos="DET"/></pat>
      <either>
        <pat><w pos="NOUN"/></pat>
        <pat><w pos="PROPN"/></pat>
      </either>
      <either repeat="{0,2}">
        <pat><w pos="ADJ"/></pat>
        <pat><w pos="PROPN"/></pat>
      </either>
    </pat>
  </pat>

  <!-- With another preposition and a bare noun: correo por voz. -->
  <pat>
    <w pos="NOUN"/>
    <either>
      <pat><w surface="a"/></pat>
      <pat><w surface="en"/></pat>
      <pat><w surface="por"/></pat>
      <pat><w surface="para"/></pat>
      <pat><w surface="con"/></pat>
      <pat><w surface="sen"/></pat>
    </either>
    <w pos="NOUN"/>
    <pat repeat="?"><w pos="ADJ"/></pat>
  </pat>

  <!-- An adjective first: alta velocidade. -->
  <pat>
    <w pos="ADJ"/>
    <w pos="NOUN"/>
    <pat repeat="?"><w pos="ADJ"/></pat>
  </pat>

  <!-- Names: Nova York. -->
  <pat>
    <pat repeat="{2,4}"><w pos="PROPN"/></pat>
  </pat>

  <!-- Light verbs, with optional words before the noun: ter (moito) coidado. -->
  <pat>
    <either>
      <pat><w lemma="dar"/></pat>
      <pat><w lemma="facer"/></pat>
      <pat><w lemma="ter"/></pat>
      <pat><w lemma="tomar"/></pat>
      <pat><w lemma="pór"/></pat>
      <pat><w lemma="poñer"/></pat>
      <pat><w lemma="levar"/></pat>
      <pat><w lemma="botar"/></pat>
      <pat><w lemma="prestar"/></pat>
    </either>
    <pat repeat="?" ignore="true">
      <either repeat="{1,2}">
        <pat><w pos="DET"/></pat>
        <pat><w pos="ADJ"/></pat>
        <pat><w pos="ADV"/></pat>
      </either>
    </pat>
    <w pos="NOUN"/>
  </pat>

  <!-- Verbs with a fixed prepositional phrase: levar a cabo, ter en conta. -->
  <pat>
    <either>
      <pat><w lemma="dar"/></pat>
      <pat><w lemma="facer"/></pat>
      <pat><w lemma="ter"/></pat>
      <pat><w lemma="tomar"/></pat>
      <pat><w lemma="pór"/></pat>
      <pat><w lemma="poñer"/></pat>
      <pat><w lemma="levar"/></pat>
      <pat><w lemma="botar"/></pat>
      <pat><w lemma="prestar"/></pat>
    </either>
    <either>
      <pat><w surface="a"/></pat>
      <pat><w surface="en"/></pat>
      <pat><w surface="de"/></pat>
    </either>
    <w pos="NOUN"/>
  </pat>
</patterns>
