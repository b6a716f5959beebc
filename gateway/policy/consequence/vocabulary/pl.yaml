deeds:
  pay:
    alone: zapłać, kup, kupuję, zamawiam, zamów, opłać, przelej, wpłać, zwróć, zarezerwuj
    verbs: złóż, potwierdź, wykonaj, wyślij, zatwierdź, sfinalizuj
    objects: zamówienie, płatność, zakup, przelew, rezerwację
  delete:
    alone: usuń, usunąć, usunięcie, skasuj, kosz, kosza, wymaż, unieważnij
    verbs: anuluj, anulować, zamknij, opróżnij, wyczyść
    objects: konto, subskrypcję, zamówienie, rezerwację, historię, dane
  send:
    alone: wyślij, wysłać, odpowiedz, przekaż, prześlij, skomentuj
    verbs: dodaj
    objects: komentarz, wiadomość, opinię
  share:
    alone: udostępnij, udostępnić, zaproś
    verbs: dodaj, przyznaj, nadaj
    objects: członka, dostęp, uprawnienia, właściciela
  publish:
    alone: opublikuj, opublikować, publikuj, wdróż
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
