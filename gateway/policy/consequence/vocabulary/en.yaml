# The words by which consequences are recognised. Each language has a file with some of these keys, and all count
# on every page. A list has commas. Letter case, accents and punctuation do not matter, and a phrase has at most
# three words. Programs name things in English, so the keys that are only about requests are only here.
deeds:
  pay:
    # A deed by itself.
    alone: >-
      pay, buy, purchase, donate, refund, charge, withdraw, top up, book now, order now, reserve now, subscribe now,
      upgrade, renew, wire, bid, sell, rent, preorder, pre order, reorder now, payout, disburse, reimburse, remit,
      transfer now, check out now, tip, pledge, run payroll
    # A deed where one of the verbs meets one of the objects. A POST stands for create, and a PUT for update.
    verbs: >-
      create, place, confirm, complete, finish, finalize, finalise, submit, make, authorize, authorise, approve, send,
      issue, execute, capture, process, start, release, initiate, schedule, transfer, book, add, post
    objects: >-
      order, payment, payment intent, purchase, checkout, booking, reservation, transfer, transaction, charge, refund,
      payout, donation, subscription, money, fund, withdrawal, deposit, trade, payroll, bid, flight, room, ticket purchase
    # The names of icons.
    icons: credit card, payment, payments, wallet, 💳
    # Values of a field that chooses, such as status.
    states: paid, refunded
    # Fields that order the deed by their name, such as a form's button.
    flags: pay, buy, pay now, place order
    # Sets of fields, each with one name from every list.
    fields:
      - ["cvc, cvv, cvv2, csc, card cvc, security code, card number, cardno, cc number, cc num"]
      - [
          "amount, total, sum, amount cents, betrag, montant, importe, valor",
          "iban, account number, routing number, sort code, payee, payee id, beneficiary, beneficiary id, to account,
          recipient, payment method, payment method id, card, card id, source, destination",
        ]
      - ["stripe token, payment token, payment nonce, payment method nonce"]
  delete:
    alone: >-
      delete, del, remove, rm, erase, destroy, purge, wipe, trash, drop, discard, expunge, terminate, truncate, revoke,
      uninstall, shred, void, prune, deactivate, kick, unlink, overwrite, force push, factory reset, deletion, removal,
      move to bin, deprovision, decommission, obliterate, flush
    verbs: cancel, close, empty, clear, reset, end, leave
    objects: >-
      account, subscription, order, booking, reservation, membership, plan, contract, invoice, appointment, meeting,
      event, trash, bin, folder, history, data, database, all, everything, workspace, organization, organisation, mailbox
    icons: trash, trashcan, bin, garbage, delete, remove, dustbin, wastebasket, 🗑
    states: deleted, trashed, trash, removed, destroyed, cancelled, canceled, terminated, void
    flags: delete, deleted, is deleted, remove, destroy, trashed, purge, delete ids, delete selected, confirm delete
  send:
    alone: >-
      send, resend, reply, forward, sendmail, notify, broadcast, remind, nudge, respond, rsvp, dispatch, deliver,
      fax, comment now, email now
    verbs: create, post, add, submit, leave, write, schedule, request, contact
    objects: >-
      comment, message, msg, reply, replies, mail, email, sms, review, answer, feedback, enquiry, inquiry, application,
      submission, reminder, signature, envelope, outbox, us, seller, support, dm, contact form, complaint
    icons: send, paper plane, paper airplane, plane, ➤, ✉, 📨, 📤
    states: sent, sending
    flags: send, send now, send email, send mail
    fields:
      - [
          "to, recipient, recipients, to recipients, to email, to address, cc, bcc, phone number, channel, channel id,
          chat id, conversation id, room id, thread id",
          "body, message, text, content, subject, html, msg",
        ]
      - ["email, your email, e mail, from, reply to", "message, your message, enquiry, inquiry, nachricht, mensaje, comment"]
  share:
    alone: share, invite, grant, reshare, promote
    verbs: create, add, give, make, transfer, change, update, set, allow, enable, assign, generate, approve, modify
    objects: >-
      member, membership, collaborator, access, permission, admin, administrator, owner, ownership, guest, people,
      invite, invitation, share, sharing, shared link, public link, acl, role, grant, teammate, viewer, editor, webhook,
      forwarding, delegate, anyone, participant
    icons: share, ios share, user plus, person add, group add
    states: anyone, everyone, anyone with link, shared
    flags: share, shared, share with, invite, invitees
    fields:
      - [
          "email, emails, email address, user, user id, users, username, principal, group, grantee, collaborator",
          "role, permission, permissions, access, access level",
        ]
  publish:
    alone: publish, republish, deploy, redeploy, go live, tweet, retweet, repost, toot, merge, announce, rollout, roll out
    verbs: create, make, set, launch, promote, push, ship, submit, schedule, post, put
    objects: public, live, release, deployment, production, publication, statuses, tweet, campaign, announcement, online
    icons: publish, rocket
    states: published, publish, public, live
    flags: publish, published, is published, is public, public, publish now
  credentials:
    alone: passwd
    verbs: >-
      change, reset, update, set, set up, save, create, generate, regenerate, rotate, roll, add, enable, disable,
      turn off, turn on, revoke, remove, delete, register, issue, replace, new
    objects: >-
      password, pwd, passphrase, passcode, pin code, passkey, tokens, new token, access token, api token, api key,
      access key, secret key, ssh key, gpg key, deploy key, security key, keys, secret, credential, 2fa, mfa, totp,
      two factor, 2 step, two step, authenticator, recovery code, backup code, recovery email, login email, primary email
    fields:
      - ["new password, new pass, new passwd, new pwd, new password1, newpw, pass new, password new, new pin, new email"]
      - [
          "password, password1, pass1, passwd",
          "password2, pass2, confirm password, password confirmation, password confirm, repeat password, retype,
          old password, current password",
        ]
      - ["public key, ssh key"]

# Left out of a label.
fillers: a, an, the, my, your, our, this, these, that, please, selected
# Agreeing to a dialog, which then says what is done.
agreeing: >-
  ok, okay, yes, confirm, continue, proceed, accept, agree, sure, go ahead, do it, i understand, done, apply, submit,
  save, finish, approve, got it, and
refusing: cancel, no, not, don t, never, keep, dismiss, back, abort, undo, close
# Getting ready for a deed.
preparing: >-
  draft, autosave, auto save, preview, cart, basket, bag, wishlist, coupon, promo, discount, quote, estimate, template,
  go to, proceed to, continue to, view, show, learn, how, next, sort, reorder, column, position, search, filter, find,
  sign in, log in, login, attach, attachment, upload, settings, preferences, dry run, address, shipping, note, edit
# What can be put back, so that removing it is not deleting.
undoable: >-
  cart, basket, bag, wishlist, filter, coupon, promo, discount, label, tag, star, starred, like, reaction, vote, favorite,
  favourite, bookmark, pin, watch, watcher, follow, following, assignee, flag, formatting, selection, search, sort,
  highlight, lock, session, notification, cache, changes, comparison, compare
# The milder words for deleting.
removing: remove, clear, discard, drop, unlink, reset, flush
# Fields in which Enter sends.
boxes: message, reply, comment, chat, say something, tweet

# A page's housekeeping, as the last part of an address or of an operation's name.
routine: >-
  analytics, telemetry, track, tracking, collect, metric, beacon, rum, stats, statistics, impression, pageview, log,
  heartbeat, ping, poll, keepalive, presence, typing, seen, read, viewed, mark read, search, query, suggest, suggestion,
  autocomplete, lookup, validate, validation, verify, preview, render, markup, estimate, calculate, quote, count,
  autosave, login, log in, signin, sign in, logout, log out, signout, sign out, session, refresh, consent, csp report,
  spellcheck, strength, lock, unlock
# The first word of a name that only reads.
reading: get, list, fetch, load, find, search, query, count, validate, preview, track, is, can, has, calculate, estimate
editing: update, edit, set, rename, save, patch, modify, move, write, upsert, change, toggle, replace
creating: create, add, new, update, set, save, post
# The last word of a field whose value chooses what is done.
choosers: >-
  action, action2, act, op, operation, cmd, command, do, task, method, mode, intent, verb, event, status, state,
  visibility, submit, commit, button, btn, func, function, fn, route, eventtarget, audience, privacy
# A word in the name of a token against forgery.
signatures: nonce, wpnonce, csrf, xsrf, csrftoken, sesskey, authenticity, formhash
