deeds:
  pay:
    alone: >-
      betalen, betaal, kopen, koop, bestel, afrekenen, overmaken, overboeken, doneren, terugbetalen, boeken,
      bestellen, verlengen
    verbs: plaatsen, plaats, bevestigen, bevestig, afronden, voltooien, uitvoeren
    objects: bestelling, betaling, aankoop, boeking, reservering, overschrijving, overboeking
    warnings: afgeschreven, in rekening gebracht
  delete:
    alone: verwijderen, verwijder, verwijderd, wissen, wis, prullenbak, prullenmand, opzeggen, intrekken, vernietigen
    verbs: annuleren, annuleer, sluiten, legen, leegmaken, opheffen
    objects: bestelling, map, geschiedenis, gegevens, afspraak, prullenbak, prullenmand
    warnings: niet ongedaan, definitief, verwijderd
  send:
    alone: verzenden, verzend, versturen, verstuur, stuur, sturen, beantwoorden, doorsturen, reageren, indienen
    verbs: plaatsen, plaats, toevoegen
    objects: reactie, bericht, opmerking, antwoord
    warnings: verzonden, verstuurd
  share:
    alone: delen, deel, uitnodigen, nodig uit
    verbs: toevoegen, verlenen, geven, overdragen, maken
    objects: lid, leden, toegang, rechten, beheerder, eigenaar
    warnings: krijgt toegang, krijgen toegang, iedereen met
  publish:
    alone: publiceren, publiceer, uitrollen, openbaar maken, live zetten
    warnings: gepubliceerd, openbaar
  credentials:
    verbs: >-
      wijzigen, wijzig, opnieuw instellen, instellen, opslaan, aanmaken, genereren, bijwerken, inschakelen,
      uitschakelen
    objects: wachtwoord, sleutel, tweestapsverificatie, inloggegevens
fillers: het, een, mijn, je, uw, deze, dit
agreeing: bevestigen, bevestig, doorgaan, akkoord, opslaan, en
refusing: annuleren, nee, niet, terug, behouden
preparing: >-
  concept, voorbeeld, winkelwagen, winkelmand, zoeken, inloggen, volgende, naar, bekijken, markeren, kopiëren,
  herstellen, terugzetten
undoable: winkelwagen, winkelmand, favorieten, opmaak, selectie, wijzigingen, zoekopdracht
removing: legen
boxes: bericht, antwoord, reactie
opening: beantwoorden, doorsturen
passwords: wachtwoord
signing in: inloggen
postponing: succesvol
