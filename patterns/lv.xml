<?xml version="1.0" encoding="UTF-8"?>
<!-- Latvian, with the positional tags of the Latvian Treebank.
     A noun tag is n, type, gender, number, case, declension (ncfsg4); an adjective tag is a, type, gender,
     number, case, definiteness, degree (affsgyp); declinable participles have pd before gender,
     number and case. Singular-only nouns have the number v, and plural-only nouns d. -->
<patterns>
  <!-- Genitives before a noun: datu aizsardzības speciālists, Eiropas Savienība. -->
  <pat>
    <pat repeat="{1,4}"><w pos="n*g*"/></pat>
    <w pos="n*"/>
  </pat>

  <!-- Adjectives or participles that agree with their noun in gender, number and case, with
       genitives before or between: elektroniskais pasts, valsts sociālās apdrošināšanas aģentūra. -->
  <pat>
    <pat repeat="{0,2}"><w pos="n*g*"/></pat>
    <either>
      <pat>
        <either repeat="{1,2}"><pat><w pos="a*msn*"/></pat><pat><w pos="v*pdmsn*"/></pat></either>
        <pat repeat="{0,2}"><w pos="n*g*"/></pat>
        <either><pat><w pos="n*msn*"/></pat><pat><w pos="n*mvn*"/></pat></either>
      </pat>
      <pat>
        <either repeat="{1,2}"><pat><w pos="a*msg*"/></pat><pat><w pos="v*pdmsg*"/></pat></either>
        <pat repeat="{0,2}"><w pos="n*g*"/></pat>
        <either><pat><w pos="n*msg*"/></pat><pat><w pos="n*mvg*"/></pat></either>
      </pat>
      <pat>
        <either repeat="{1,2}"><pat><w pos="a*msd*"/></pat><pat><w pos="v*pdmsd*"/></pat></either>
        <pat repeat="{0,2}"><w pos="n*g*"/></pat>
        <either><pat><w pos="n*msd*"/></pat><pat><w pos="n*mvd*"/></pat></either>
      </pat>
      <pat>
        <either repeat="{1,2}"><pat><w pos="a*msa*"/></pat><pat><w pos="v*pdmsa*"/></pat></either>
        <pat repeat="{0,2}"><w pos="n*g*"/></pat>
        <either><pat><w pos="n*msa*"/></pat><pat><w pos="n*mva*"/></pat></either>
      </pat>
      <pat>
        <either repeat="{1,2}"><pat><w pos="a*msl*"/></pat><pat><w pos="v*pdmsl*"/></pat></either>
        <pat repeat="{0,2}"><w pos="n*g*"/></pat>
        <either><pat><w pos="n*msl*"/></pat><pat><w pos="n*mvl*"/></pat></either>
      </pat>
      <pat>
        <either repeat="{1,2}"><pat><w pos="a*mpn*"/></pat><pat><w pos="v*pdmpn*"/></pat></either>
        <pat repeat="{0,2}"><w pos="n*g*"/></pat>
        <either><pat><w pos="n*mpn*"/></pat><pat><w pos="n*mdn*"/></pat></either>
      </pat>
      <pat>
        <either repeat="{1,2}"><pat><w pos="a*mpg*"/></pat><pat><w pos="v*pdmpg*"/></pat></either>
        <pat repeat="{0,2}"><w pos="n*g*"/></pat>
        <either><pat><w pos="n*mpg*"/></pat><pat><w pos="n*mdg*"/></pat></either>
      </pat>
      <pat>
        <either repeat="{1,2}"><pat><w pos="a*mpd*"/></pat><pat><w pos="v*pdmpd*"/></pat></either>
        <pat repeat="{0,2}"><w pos="n*g*"/></pat>
        <either><pat><w pos="n*mpd*"/></pat><pat><w pos="n*mdd*"/></pat></either>
      </pat>
      <pat>
        <either repeat="{1,2}"><pat><w pos="a*mpa*"/></pat><pat><w pos="v*pdmpa*"/></pat></either>
        <pat repeat="{0,2}"><w pos="n*g*"/></pat>
        <either><pat><w pos="n*mpa*"/></pat><pat><w pos="n*mda*"/></pat></either>
      </pat>
      <pat>
        <either repeat="{1,2}"><pat><w pos="a*mpl*"/></pat><pat><w pos="v*pdmpl*"/></pat></either>
        <pat repeat="{0,2}"><w pos="n*g*"/></pat>
        <either><pat><w pos="n*mpl*"/></pat><pat><w pos="n*mdl*"/></pat></either>
      </pat>
      <pat>
        <either repeat="{1,2}"><pat><w pos="a*fsn*"/></pat><pat><w pos="v*pdfsn*"/></pat></either>
        <pat repeat="{0,2}"><w pos="n*g*"/></pat>
        <either><pat><w pos="n*fsn*"/></pat><pat><w pos="n*fvn*"/></pat></either>
      </pat>
      <pat>
        <either repeat="{1,2}"><pat><w pos="a*fsg*"/></pat><pat><w pos="v*pdfsg*"/></pat></either>
        <pat repeat="{0,2}"><w pos="n*g*"/></pat>
        <either><pat><w pos="n*fsg*"/></pat><pat><w pos="n*fvg*"/></pat></either>
      </pat>
      <pat>
        <either repeat="{1,2}"><pat><w pos="a*fsd*"/></pat><pat><w pos="v*pdfsd*"/></pat></either>
        <pat repeat="{0,2}"><w pos="n*g*"/></pat>
        <either><pat><w pos="n*fsd*"/></pat><pat><w pos="n*fvd*"/></pat></either>
      </pat>
      <pat>
        <either repeat="{1,2}"><pat><w pos="a*fsa*"/></pat><pat><w pos="v*pdfsa*"/></pat></either>
        <pat repeat="{0,2}"><w pos="n*g*"/></pat>
        <either><pat><w pos="n*fsa*"/></pat><pat><w pos="n*fva*"/></pat></either>
      </pat>
      <pat>
        <either repeat="{1,2}"><pat><w pos="a*fsl*"/></pat><pat><w pos="v*pdfsl*"/></pat></either>
        <pat repeat="{0,2}"><w pos="n*g*"/></pat>
        <either><pat><w pos="n*fsl*"/></pat><pat><w pos="n*fvl*"/></pat></either>
      </pat>
      <pat>
        <either repeat="{1,2}"><pat><w pos="a*fpn*"/></pat><pat><w pos="v*pdfpn*"/></pat></either>
        <pat repeat="{0,2}"><w pos="n*g*"/></pat>
        <either><pat><w pos="n*fpn*"/></pat><pat><w pos="n*fdn*"/></pat></either>
      </pat>
      <pat>
        <either repeat="{1,2}"><pat><w pos="a*fpg*"/></pat><pat><w pos="v*pdfpg*"/></pat></either>
        <pat repeat="{0,2}"><w pos="n*g*"/></pat>
        <either><pat><w pos="n*fpg*"/></pat><pat><w pos="n*fdg*"/></pat></either>
      </pat>
      <pat>
        <either repeat="{1,2}"><pat><w pos="a*fpd*"/></pat><pat><w pos="v*pdfpd*"/></pat></either>
        <pat repeat="{0,2}"><w pos="n*g*"/></pat>
        <either><pat><w pos="n*fpd*"/></pat><pat><w pos="n*fdd*"/></pat></either>
      </pat>
      <pat>
        <either repeat="{1,2}"><pat><w pos="a*fpa*"/></pat><pat><w pos="v*pdfpa*"/></pat></either>
        <pat repeat="{0,2}"><w pos="n*g*"/></pat>
        <either><pat><w pos="n*fpa*"/></pat><pat><w pos="n*fda*"/></pat></either>
      </pat>
      <pat>
        <either repeat="{1,2}"><pat><w pos="a*fpl*"/></pat><pat><w pos="v*pdfpl*"/></pat></either>
        <pat repeat="{0,2}"><w pos="n*g*"/></pat>
        <either><pat><w pos="n*fpl*"/></pat><pat><w pos="n*fdl*"/></pat></either>
      </pat>
    </either>
  </pat>

  <!-- An adjective that agrees with a genitive, not with the head: augstas izšķirtspējas attēls. -->
  <pat>
    <pat repeat="?"><w pos="n*g*"/></pat>
    <either>
      <pat><w pos="a*msg*"/><w pos="n*msg*"/></pat>
      <pat><w pos="a*mpg*"/><w pos="n*mpg*"/></pat>
      <pat><w pos="a*fsg*"/><w pos="n*fsg*"/></pat>
      <pat><w pos="a*fpg*"/><w pos="n*fpg*"/></pat>
    </either>
    <pat repeat="?"><w pos="n*g*"/></pat>
    <w pos="n*"/>
  </pat>

  <!-- Names, and abbreviations before a noun: Jānis Bērziņš, ES regula. -->
  <pat>
    <either repeat="{1,3}">
      <pat><w pos="np*"/></pat>
      <pat><w pos="y*"/></pat>
    </either>
    <w pos="n*"/>
  </pat>

  <!-- Light verbs, with optional modifiers of the noun: pieņemt (svarīgu) lēmumu, stāties spēkā. -->
  <pat>
    <either>
      <pat><w lemma="veikt"/></pat>
      <pat><w lemma="pieņemt"/></pat>
      <pat><w lemma="sniegt"/></pat>
      <pat><w lemma="dot"/></pat>
      <pat><w lemma="ņemt"/></pat>
      <pat><w lemma="izdarīt"/></pat>
      <pat><w lemma="likt"/></pat>
      <pat><w lemma="pievērst"/></pat>
      <pat><w lemma="stāties"/></pat>
    </either>
    <pat repeat="?" ignore="true">
      <either repeat="{1,2}">
        <pat><w pos="a*"/></pat>
        <pat><w pos="p*"/></pat>
        <pat><w pos="n*g*"/></pat>
      </either>
    </pat>
    <either>
      <pat><w pos="nc*sa*"/></pat>
      <pat><w pos="nc*pa*"/></pat>
      <pat><w pos="nc*sl*"/></pat>
    </either>
  </pat>

  <!-- Verbs with a particle: iet bojā, ņemt vērā, mest (to) ārā. -->
  <pat>
    <w pos="v*"/>
    <pat repeat="?" ignore="true">
      <either repeat="{1,2}">
        <pat><w pos="p*"/></pat>
        <pat><w pos="n*"/></pat>
      </either>
    </pat>
    <either>
      <pat><w surface="ārā"/></pat>
      <pat><w surface="iekšā"/></pat>
      <pat><w surface="augšā"/></pat>
      <pat><w surface="lejā"/></pat>
      <pat><w surface="nost"/></pat>
      <pat><w surface="prom"/></pat>
      <pat><w surface="projām"/></pat>
      <pat><w surface="vaļā"/></pat>
      <pat><w surface="ciet"/></pat>
      <pat><w surface="cauri"/></pat>
      <pat><w surface="pāri"/></pat>
      <pat><w surface="klāt"/></pat>
      <pat><w surface="kopā"/></pat>
      <pat><w surface="līdzi"/></pat>
      <pat><w surface="bojā"/></pat>
      <pat><w surface="vērā"/></pat>
    </either>
  </pat>
</patterns>
