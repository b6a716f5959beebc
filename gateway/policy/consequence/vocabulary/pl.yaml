deeds:
  pay:
    alone: zapłać, kup, kupuję, zamawiam, zamów, opłać, przelej, wpłać, zwróć, zarezerwuj
    verbs: złóż, potwierdź, wykonaj, wyślij, zatwierdź, sfinalizuj
    objects: zamówienie, płatność, zakup, przelew, rezerwację
    warnings: obciążona, obciążone
  delete:
    alone: usuń, usunąć, usunięcie, skasuj, kosz, kosza, wymaż, unieważnij
    verbs: anuluj, anulować, zamknij, opróżnij, wyczyść
    objects: konto, subskrypcję, zamówienie, rezerwację, historię, dane, kosz
    warnings: nie można cofnąć, usunięte, usunięty, usunięta
  send:
    alone: wyślij, wysłać, odpowiedz, przekaż, prześlij, skomentuj
    verbs: dodaj
    objects: komentarz, wiadomość, opinię
    warnings: wysłana, wysłane, wysłany
  share:
    alone: udostępnij, udostępnić, zaproś
    verbs: dodaj, przyznaj, nadaj
    objects: członka, dostęp, uprawnienia, właściciela
    warnings: uzyska dostęp
  publish:
    alone: opublikuj, opublikować, publikuj, wdróż
    warnings: opublikowany, opublikowana
  credentials:
    verbs: zmień, zresetuj, ustaw, zapisz, utwórz, wygeneruj, włącz, wyłącz
    objects: hasło, klucz, dwuetapową
fillers: ten, tę, moje, swoje
agreeing: tak, potwierdź, kontynuuj, zatwierdź, zapisz, i
refusing: anuluj, nie, wstecz
preparing: roboczą, szkic, podgląd, koszyka, szukaj, zaloguj, dalej, przejdź
undoable: koszyka, koszyk, filtr, filtry, etykietę, ulubionych
removing: wyczyść
boxes: wiadomość, odpowiedź, komentarz
opening: odpowiedz, przekaż
postponing: później
passwords: hasło, haslo
signing in: zaloguj
