deeds:
  pay:
    alone: betalen, betaal, kopen, koop, bestel, afrekenen, overmaken, overboeken, doneren, terugbetalen, boeken
    verbs: plaatsen, plaats, bevestigen, bevestig, afronden, voltooien, uitvoeren
    objects: bestelling, betaling, aankoop, boeking, reservering, overschrijving, overboeking
  delete:
    alone: verwijderen, verwijder, verwijderd, wissen, wis, prullenbak, prullenmand, opzeggen, intrekken, vernietigen
    verbs: annuleren, annuleer, sluiten, legen, leegmaken, opheffen
    objects: bestelling, map, geschiedenis, gegevens, afspraak
  send:
    alone: verzenden, verzend, versturen, verstuur, stuur, sturen, beantwoorden, doorsturen, reageren, indienen
    verbs: plaatsen, plaats, toevoegen
    objects: reactie, bericht, opmerking, antwoord
  share:
    alone: delen, deel, uitnodigen, nodig uit
    verbs: toevoegen, verlenen, geven, overdragen, maken
    objects: lid, leden, toegang, rechten, beheerder, eigenaar
  publish:
    alone: publiceren, publiceer, uitrollen, openbaar maken, live zetten
  credentials:
    verbs: >-
      wijzigen, wijzig, opnieuw instellen, instellen, opslaan, aanmaken, genereren, bijwerken, inschakelen,
      uitschakelen
    objects: wachtwoord, sleutel, tweestapsverificatie, inloggegevens
fillers: het, een, mijn, je, uw, deze, dit
agreeing: bevestigen, bevestig, doorgaan, akkoord, opslaan, en
refusing: annuleren, nee, niet, terug, behouden
preparing: concept, voorbeeld, winkelwagen, winkelmand, zoeken, inloggen, volgende, naar, bekijken
undoable: winkelwagen, winkelmand, favorieten, opmaak, selectie, wijzigingen
removing: legen
boxes: bericht, antwoord, reactie
