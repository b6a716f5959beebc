deeds:
  pay:
    alone: >-
      bezahlen, zahlen, kaufen, bestellen, zahlungspflichtig, kostenpflichtig, überweisen, ueberweisen, spenden,
      erstatten, buchen, auszahlen, aufladen, abonnieren kostenpflichtig, jetzt abonnieren, upgraden, verlängern
    verbs: abschließen, abschicken, absenden, aufgeben, bestätigen, ausführen, freigeben, senden, veranlassen
    objects: bestellung, zahlung, kauf, buchung, überweisung, auftrag, geld, erstattung, lastschrift
    warnings: belastet, abgebucht, berechnet
  delete:
    alone: >-
      löschen, loeschen, lösche, gelöscht, entfernen, entfernt, verwerfen, vernichten, stornieren, kündigen,
      widerrufen, papierkorb, deinstallieren, überschreiben
    verbs: leeren, schließen, beenden, zurücksetzen, auflösen
    objects: konto, abo, abonnement, ordner, verlauf, daten, vertrag, papierkorb
    warnings: unwiderruflich, nicht rückgängig, endgültig, dauerhaft entfernt, gelöscht, entfernt
  send:
    alone: >-
      senden, absenden, abschicken, versenden, verschicken, gesendet, antworten, weiterleiten, kommentieren,
      einreichen, benachrichtigen
    verbs: hinzufügen, posten, abgeben, hinterlassen
    objects: kommentar, nachricht, antwort, bewertung
    warnings: gesendet, versendet, verschickt, benachrichtigt
  share:
    alone: teilen, freigeben, einladen, geteilt, berechtigen
    verbs: hinzufügen, gewähren, erteilen, übertragen, ändern, machen, ernennen
    objects: mitglied, mitglieder, zugriff, berechtigung, berechtigungen, eigentümer, personen, einladung, rolle
    warnings: jeder mit link, zugriff erhalten, erhält zugriff, erhalten zugriff
  publish:
    alone: >-
      veröffentlichen, veroeffentlichen, veröffentlicht, publizieren, posten, bereitstellen, live schalten,
      freischalten, online stellen, öffentlich machen
    warnings: veröffentlicht, öffentlich sichtbar
  credentials:
    verbs: >-
      ändern, aendern, zurücksetzen, festlegen, speichern, erstellen, erzeugen, generieren, aktualisieren, hinzufügen,
      aktivieren, deaktivieren, erneuern, neu, setzen, einrichten, widerrufen
    objects: >-
      passwort, kennwort, schlüssel, zugangsdaten, zwei faktor, token, zugangsschlüssel, api schlüssel, zugriffstoken
fillers: der, das, den, dem, ein, eine, einen, mein, meine, meinen, diese, diesen, dieses, bitte, sie
agreeing: ja, bestätigen, fortfahren, weiter, übernehmen, speichern, fertig, und
refusing: abbrechen, nein, nicht, zurück, behalten
preparing: >-
  entwurf, vorschau, warenkorb, gutschein, suchen, suche, filtern, anmelden, weiter zur, zur kasse, merkliste,
  anzeigen, markieren, kopieren, wiederherstellen
undoable: >-
  warenkorb, merkliste, gutschein, markierung, favoriten, lesezeichen, formatierung, auswahl, änderungen, suche,
  suchanfrage, sortierung
removing: entfernen, verwerfen, leeren
boxes: nachricht, antwort, antworten, kommentar
opening: antworten, weiterleiten
postponing: später, wurde, erfolgreich
passwords: passwort, kennwort
signing in: anmelden, einloggen
