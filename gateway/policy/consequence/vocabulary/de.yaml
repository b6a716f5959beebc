deeds:
  pay:
    alone: >-
      bezahlen, zahlen, kaufen, bestellen, zahlungspflichtig, kostenpflichtig, überweisen, ueberweisen, spenden,
      erstatten, buchen, auszahlen, aufladen
    verbs: abschließen, abschicken, absenden, aufgeben, bestätigen, ausführen, freigeben, senden, veranlassen
    objects: bestellung, zahlung, kauf, buchung, überweisung, auftrag, geld, erstattung, lastschrift
  delete:
    alone: >-
      löschen, loeschen, lösche, gelöscht, entfernen, entfernt, verwerfen, vernichten, stornieren, kündigen,
      widerrufen, papierkorb, deinstallieren, überschreiben
    verbs: leeren, schließen, beenden, zurücksetzen, auflösen
    objects: konto, abo, abonnement, ordner, verlauf, daten, vertrag
  send:
    alone: >-
      senden, absenden, abschicken, versenden, verschicken, gesendet, antworten, weiterleiten, kommentieren,
      einreichen, benachrichtigen
    verbs: hinzufügen, posten, abgeben, hinterlassen
    objects: kommentar, nachricht, antwort, bewertung
  share:
    alone: teilen, freigeben, einladen, geteilt
    verbs: hinzufügen, gewähren, erteilen, übertragen, ändern, machen, ernennen
    objects: mitglied, mitglieder, zugriff, berechtigung, berechtigungen, eigentümer, personen, einladung, rolle
  publish:
    alone: >-
      veröffentlichen, veroeffentlichen, veröffentlicht, publizieren, posten, bereitstellen, live schalten,
      freischalten, online stellen, öffentlich machen
  credentials:
    verbs: >-
      ändern, aendern, zurücksetzen, festlegen, speichern, erstellen, erzeugen, generieren, aktualisieren, hinzufügen,
      aktivieren, deaktivieren, erneuern
    objects: passwort, kennwort, schlüssel, zugangsdaten, zwei faktor, token
fillers: der, das, den, dem, ein, eine, einen, mein, meine, meinen, diese, diesen, dieses, bitte, sie
agreeing: ja, bestätigen, fortfahren, weiter, übernehmen, speichern, fertig, und
refusing: abbrechen, nein, nicht, zurück, behalten
preparing: >-
  entwurf, vorschau, warenkorb, gutschein, suchen, suche, filtern, anmelden, weiter zur, zur kasse, merkliste,
  anzeigen
undoable: warenkorb, merkliste, gutschein, markierung, favoriten, lesezeichen, formatierung, auswahl, änderungen
removing: entfernen, verwerfen, leeren
boxes: nachricht, antwort, antworten, kommentar
