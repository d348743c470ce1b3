<?xml version="1.0" encoding="UTF-8"?>
<!-- Spanish, with Universal Dependencies tags. Contractions may be one token or two. -->
<patterns>
  <!-- A noun and its modifiers: tarjeta gráfica. -->
  <pat>
    <w pos="NOUN"/>
    <either repeat="{1,3}">
      <pat><w pos="ADJ"/></pat>
      <pat><w pos="NOUN"/></pat>
      <pat><w pos="PROPN"/></pat>
    </either>
  </pat>

  <!-- With "de": base de datos, hoja de cálculo activa. -->
  <pat>
    <either>
      <pat><w pos="NOUN"/></pat>
      <pat><w pos="PROPN"/></pat>
    </either>
    <pat repeat="?"><w pos="ADJ"/></pat>
    <pat repeat="{1,2}">
      <either>
        <pat><w surface="de"/></pat>
        <pat><w surface="del"/></pat>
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
      <pat><w surface="sin"/></pat>
    </either>
    <w pos="NOUN"/>
    <pat repeat="?"><w pos="ADJ"/></pat>
  </pat>

  <!-- An adjective first: alta velocidad. -->
  <pat>
    <w pos="ADJ"/>
    <w pos="NOUN"/>
    <pat repeat="?"><w pos="ADJ"/></pat>
  </pat>

  <!-- Names: Nueva York. -->
  <pat>
    <pat repeat="{2,4}"><w pos="PROPN"/></pat>
  </pat>

  <!-- Light verbs, with optional words before the noun: tener (mucho) cuidado. -->
  <pat>
    <either>
      <pat><w lemma="dar"/></pat>
      <pat><w lemma="hacer"/></pat>
      <pat><w lemma="tener"/></pat>
      <pat><w lemma="tomar"/></pat>
      <pat><w lemma="poner"/></pat>
      <pat><w lemma="llevar"/></pat>
      <pat><w lemma="echar"/></pat>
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

  <!-- Verbs with a fixed prepositional phrase: llevar a cabo, tener en cuenta. -->
  <pat>
    <either>
      <pat><w lemma="dar"/></pat>
      <pat><w lemma="hacer"/></pat>
      <pat><w lemma="tener"/></pat>
      <pat><w lemma="tomar"/></pat>
      <pat><w lemma="poner"/></pat>
      <pat><w lemma="llevar"/></pat>
      <pat><w lemma="echar"/></pat>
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
