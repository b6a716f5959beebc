deeds:
  pay:
    alone: >-
      paga, pagare, acquista, acquistare, compra ora, ordina ora, dona, rimborsa, prenota, ricarica, rinnova,
      trasferisci fondi
    verbs: conferma, confermare, completa, concludi, effettua, invia, esegui, autorizza
    objects: ordine, pagamento, acquisto, prenotazione, bonifico, denaro, rimborso, abbonamento
    warnings: addebitato, addebitata, addebiteremo
    labels: ordina
  delete:
    alone: >-
      elimina, eliminare, eliminato, eliminazione, cancella, cancellare, rimuovi, rimuovere, cestino, cestina, revoca,
      disdici, disinstalla
    verbs: annulla, annullare, chiudi, chiudere, svuota, svuotare
    objects: abbonamento, ordine, prenotazione, cartella, cronologia, dati, conto, cestino
    warnings: irreversibile, essere annullata, eliminato, eliminata, eliminati, definitivamente
  send:
    alone: invia, inviare, manda, spedisci, rispondi, inoltra, commenta
    verbs: aggiungi, lascia
    objects: commento, messaggio, risposta, recensione
    warnings: inviato, inviata, riceveranno
  share:
    alone: condividi, condividere, invita, invitare
    verbs: aggiungi, concedi, rendi, trasferisci, assegna
    objects: membri, collaboratore, accesso, autorizzazione, permessi, amministratore, proprietario, persone
    warnings: avrà accesso, avranno accesso, chiunque abbia
  publish:
    alone: pubblica, pubblicare, distribuisci, rendi pubblico
    warnings: pubblicato, pubblicata
  credentials:
    verbs: cambia, modifica, reimposta, aggiorna, salva, crea, genera, rigenera, imposta, attiva, disattiva
    objects: chiave, credenziali, due fattori
fillers: il, lo, gli, uno, mio, mia, tuo, tua, questo, questa, questi
agreeing: conferma, continua, procedi, accetta, salva
refusing: annulla, indietro, mantieni
preparing: >-
  bozza, anteprima, carrello, cerca, filtra, accedi, vai, avanti, visualizza, segna, contrassegna, copia, ripristina,
  ripristinare
undoable: carrello, etichetta, preferiti, formattazione, selezione, modifiche, ricerca, filtri
removing: rimuovi, rimuovere, svuota
boxes: messaggio, risposta, commento
opening: rispondi, inoltra
postponing: più tardi, è stato, è stata
signing in: accedi
