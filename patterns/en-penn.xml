<?xml version="1.0" encoding="UTF-8"?>
<!-- English, with Penn Treebank tags. -->
<patterns>
  <!-- Terms and names: traffic light, data protection officer, New York. -->
  <pat>
    <either repeat="{1,4}">
      <pat><w pos="JJ*"/></pat>
      <pat><w pos="NN*"/></pat>
    </either>
    <w pos="NN*"/>
  </pat>

  <!-- With a participle: operating system, embedded object. -->
  <pat>
    <either>
      <pat><w pos="VBG"/></pat>
      <pat><w pos="VBN"/></pat>
    </either>
    <pat repeat="{1,2}"><w pos="NN*"/></pat>
  </pat>

  <!-- With "of": point of view, Court of Justice, free movement of the workers. -->
  <pat>
    <either repeat="{0,2}">
      <pat><w pos="JJ*"/></pat>
      <pat><w pos="NN*"/></pat>
    </either>
    <w pos="NN*"/>
    <w surface="of"/>
    <pat repeat="?"><w surface="the"/></pat>
    <either repeat="{0,2}">
      <pat><w pos="JJ*"/></pat>
      <pat><w pos="NN*"/></pat>
    </either>
    <w pos="NN*"/>
  </pat>

  <!-- Names with a function word: Bosnia and Herzegovina, Agency for Fundamental Rights. -->
  <pat>
    <pat repeat="{1,3}"><w pos="NNP*"/></pat>
    <either>
      <pat><w surface="and"/></pat>
      <pat><w surface="for"/></pat>
      <pat><w surface="on"/></pat>
    </either>
    <pat repeat="{1,3}"><w pos="NNP*"/></pat>
  </pat>

  <!-- Light verbs, with optional words before the noun: take (a long) walk, make use. -->
  <pat>
    <either>
      <pat><w lemma="take" pos="VB*"/></pat>
      <pat><w lemma="make" pos="VB*"/></pat>
      <pat><w lemma="give" pos="VB*"/></pat>
      <pat><w lemma="have" pos="VB*"/></pat>
      <pat><w lemma="do" pos="VB*"/></pat>
      <pat><w lemma="pay" pos="VB*"/></pat>
      <pat><w lemma="put" pos="VB*"/></pat>
      <pat><w lemma="keep" pos="VB*"/></pat>
      <pat><w lemma="raise" pos="VB*"/></pat>
    </either>
    <pat repeat="?" ignore="true">
      <either repeat="{1,3}">
        <pat><w pos="DT"/></pat>
        <pat><w pos="PRP*"/></pat>
        <pat><w pos="JJ*"/></pat>
      </either>
    </pat>
    <w pos="NN*"/>
  </pat>

  <!-- Verbs with a fixed prepositional phrase: take into account, enter into force. -->
  <pat>
    <either>
      <pat><w lemma="take" pos="VB*"/></pat>
      <pat><w lemma="put" pos="VB*"/></pat>
      <pat><w lemma="bring" pos="VB*"/></pat>
      <pat><w lemma="come" pos="VB*"/></pat>
      <pat><w lemma="enter" pos="VB*"/></pat>
      <pat><w lemma="keep" pos="VB*"/></pat>
      <pat><w lemma="bear" pos="VB*"/></pat>
    </either>
    <either>
      <pat><w surface="into"/></pat>
      <pat><w surface="in"/></pat>
    </either>
    <w pos="NN*"/>
  </pat>

  <!-- Phrasal verbs, with an optional object before the particle: give up, turn (the light) off. -->
  <pat>
    <w pos="VB*"/>
    <pat repeat="?" ignore="true">
      <either repeat="{1,3}">
        <pat><w pos="DT"/></pat>
        <pat><w pos="PRP*"/></pat>
        <pat><w pos="JJ*"/></pat>
        <pat><w pos="NN*"/></pat>
      </either>
    </pat>
    <w pos="RP"/>
  </pat>
</patterns>
