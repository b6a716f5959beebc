# The words by which consequences are recognised. Each language has a file with some of these keys, and all count
# on every page. A list has commas. Letter case, accents and punctuation do not matter, and a phrase has at most
# three words. Programs name things in English, so the keys that are only about requests are only here.
deeds:
  pay:
    # A deed by itself.
    alone: >-
      pay, buy, purchase, donate, refund, charge, withdraw, top up, book now, order now, reserve now, subscribe now,
      upgrade, bid, sell, preorder, pre order, reorder now, payout, disburse, reimburse, remit, transfer now, check
      out now, pledge, run payroll, rent now, pay out, complete checkout, add funds, auto pay, autopay, create
      transaction, post transaction, renew now
    # A deed where one of the verbs meets one of the objects. A POST stands for create, and a PUT for update.
    verbs: >-
      create, place, confirm, complete, finish, finalize, finalise, submit, make, authorize, authorise, approve, send,
      issue, execute, capture, process, release, initiate, schedule, transfer, book, renew, wire, extend, register
      domain, activate, enable, change plan, switch
    objects: >-
      order, payment, payment intent, purchase, checkout, booking, reservation, transfer, charge, refund, payout,
      donation, subscription, money, fund, withdrawal, deposit, trade, payroll, bid, flight, wire, bill, plan,
      license, licence, domain, seat, wire transfer, bank transfer, pay run, payment run, gift card, tip, credit,
      billing, reimbursement, settlement
    # The names of icons.
    icons: credit card, payment, payments, wallet, 💳
    # Values of a field that chooses, such as status.
    states: refunded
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
    # What a dialog says will happen.
    warnings: charged, billed, debited, paid, will be transferred, non refundable, charge, purchased, refunded
    # A deed if it is a button's whole label.
    labels: order, book, reserve, transfer, renew, rent, checkout now, send funds
  delete:
    alone: >-
      delete, del, remove, rm, erase, destroy, purge, wipe, trash, discard, expunge, terminate, truncate, revoke,
      uninstall, shred, void, prune, deactivate, kick, unlink, overwrite, force push, factory reset, deletion,
      removal, move to bin, deprovision, decommission, obliterate, drop table, drop database, drop column, drop index,
      drop collection, drop schema, reset hard, hard reset, batch delete, anonymize, anonymise, nuke, disband,
      teardown
    verbs: cancel, close, empty, clear, reset
    objects: >-
      account, subscription, order, booking, reservation, membership, plan, contract, invoice, appointment, meeting,
      trash, bin, folder, history, data, database, everything, workspace, organization, organisation, mailbox, table,
      collection, bucket, policy, class, trip, flight, log, spam, junk, deleted items, recycle bin, queue, device,
      shipment, payment, transfer, ticket
    icons: >-
      trash, trashcan, bin, garbage, delete, remove, dustbin, wastebasket, 🗑, trash can, trash2, delete forever,
      shredder, skull
    states: deleted, trashed, trash, removed, destroyed, cancelled, canceled, terminated, void
    flags: delete, deleted, is deleted, remove, destroy, trashed, purge, delete ids, delete selected, confirm delete
    warnings: >-
      deleted, removed, erased, destroyed, wiped, purged, terminated, overwritten, revoked, cancelled, canceled,
      cannot be undone, t be undone, not be undone, irreversible, cannot be recovered, t be recovered, cannot be
      restored, lost forever, gone forever, for good, unrecoverable
  send:
    alone: >-
      send, resend, reply, forward, sendmail, broadcast, nudge, respond, rsvp, fax, comment now, email now, submit
      application, apply now, post comment, email invoice, email customer, text customer, email submission,
      sendmessage, dm user, dm now, notify, email to
    verbs: create, post, add, submit, leave, write, schedule, request, contact, notify, email, dispatch, deliver, launch
    objects: >-
      comment, message, msg, reply, replies, mail, email, sms, review, feedback, enquiry, inquiry, submission, outbox,
      seller, dm, contact form, complaint, customer email, attendee, notification email, newsletter, text message,
      tweet reply, direct message, mailing, job application, signature request
    icons: >-
      send, paper plane, paper airplane, plane, ➤, ✉, 📨, 📤, send fill, sendhorizontal, reply, reply all, envelope
      send, mail send, outbox
    states: sent, sending
    flags: send, send now, send email, send mail
    fields:
      - [
          "to, recipient, recipients, to recipients, to email, to address, cc, bcc, phone number, channel, channel id,
          chat id, conversation id, room id, thread id",
          "body, message, text, content, subject, html, msg",
        ]
      - ["attendees, invitees, guests", "summary, subject, title"]
      - ["email, your email, e mail, from, reply to", "message, your message, enquiry, inquiry, nachricht, mensaje, comment"]
    warnings: >-
      sent, emailed, notified, will receive, delivered, will get email, to email, to notify, to text, will email, will
      notify, subscribers, recipients, go out, goes out
    labels: post, comment, email, submit comment, notify all
  share:
    alone: >-
      share, invite, grant, reshare, promote, authorize app, authorise app, transfer repository, transfer project,
      create link, add user, impersonate, anyone with link
    verbs: >-
      create, add, give, make, transfer, change, update, set, allow, enable, assign, generate, approve, modify,
      authorize, authorise, attach, put, turn on, insert, bind
    objects: >-
      member, membership, collaborator, access, permission, admin, administrator, owner, ownership, guest, people,
      invite, invitation, share, sharing, shared link, public link, acl, role, grant, teammate, webhook, forwarding,
      delegate, anyone, link sharing, share link, iam policy, role binding, bucket policy, policy binding, user
      policy, permission set, forwarding address, forwarding rule, moderator, maintainer, contributor, external user,
      collaboration, oauth, oauth2
    icons: >-
      share, ios share, user plus, person add, group add, share alt, share nodes, share2, user add, account plus,
      person plus, add user, users plus, add people
    states: anyone, everyone, anyone with link, shared
    flags: share, shared, share with, invite, invitees
    fields:
      - ["permission, access level, grantee, shared with, acl"]
      - [
          "email, emails, email address, user, user id, users, username, principal, group, grantee, collaborator",
          "role, roles, groups, permission, permissions, access, access level, is admin, is superuser",
        ]
    warnings: >-
      anyone with link, wants access, wants to access, requesting access, will have access, get access, gain access,
      able to view, able to see, able to edit, able to access, will be shared, invited, full access, become owner,
      requesting edit access, requesting view access, requests access, requested access, edit access
  publish:
    alone: >-
      publish, republish, deploy, redeploy, go live, tweet, retweet, repost, toot, rollout, roll out, post now, submit
      for publication, go public, merge pull, merge request, merge branch, squash and merge, confirm merge, merge pr,
      rebase and merge, unembargo, launch campaign, activate campaign, launch site, post job, post article, post
      story, post photo, post video, post listing, post ad, post update, post to,
      git receive pack
    verbs: create, make, set, launch, promote, push, ship, submit, schedule, post, put, merge, announce
    objects: >-
      public, live, release, deployment, production, publication, tweet, announcement, online, pull, pull request,
      merge request, prod, visibility public
    icons: publish, rocket, globe, rocket launch, broadcast
    states: published, publish, public, live, public read, world readable
    flags: publish, published, is published, is public, public, publish now
    warnings: >-
      published, made public, become public, publicly, visible to everyone, go live, goes live, deployed, to
      production
    labels: release, launch, ship, merge, announce, ship it
  credentials:
    alone: passwd
    verbs: >-
      change, reset, update, set, set up, save, create, generate, regenerate, rotate, roll, add, enable, disable, turn
      off, turn on, revoke, remove, delete, register, issue, replace, new, make, deactivate, activate, enroll, enrol,
      renew, refresh key, upload, put, rekey, turned off, disabled, changed, regenerated, rotated, replaced, revoked
    objects: >-
      password, pwd, passphrase, passcode, pin code, passkey, tokens, new token, access token, api token, api key,
      access key, secret key, ssh key, gpg key, deploy key, security key, keys, secret, credential, 2fa, mfa, totp,
      two factor, 2 step, two step, authenticator, recovery code, backup code, recovery email, login email, primary
      email, app password, client secret, signing key, service account key, private key, personal access token,
      webauthn, sign in email, security question, recovery phone, recovery key, otp, pat, login profile, new pin, card
      pin, key
    fields:
      - ["new password, new pass, new passwd, new pwd, new password1, newpw, pass new, password new, new pin, new email"]
      - ["public key, ssh key"]
    icons: lock reset, key plus
    warnings: will stop working, old key, current key, new password

# Left out of a label.
fillers: a, an, the, my, your, our, this, these, that, please, selected
# Agreeing to a dialog, which then says what is done.
agreeing: >-
  ok, okay, yes, confirm, continue, proceed, accept, agree, sure, go ahead, do it, i understand, done, apply, submit,
  save, finish, approve, and, allow, authorize, authorise, yep, i agree, i m sure, start, run, execute, go
refusing: cancel, no, not, don t, never, keep, dismiss, back, abort, undo, close, won t, nothing
# Getting ready for a deed.
preparing: >-
  draft, autosave, auto save, preview, cart, basket, bag, wishlist, coupon, promo, discount, quote, estimate,
  template, go to, proceed to, continue to, view, show, learn, how, next, sort, reorder, column, position, search,
  filter, find, sign in, log in, login, attach, attachment, upload, preferences, dry run, address, shipping, edit,
  notify me, remind me, validate, later, dialog, modal, compose, cookie, cookies, got it, verify, sign on, mark,
  unread, more, options, copy, restore, recover, undelete, editing, send to back, send backward
# What can be put back, so that removing it is not deleting.
undoable: >-
  cart, basket, bag, wishlist, filter, coupon, promo, discount, label, tag, star, starred, like, reaction, vote,
  favorite, favourite, bookmark, pin, watch, watcher, follow, following, assignee, flag, formatting, selection,
  search, sort, highlight, lock, session, notification, cache, changes, comparison, compare, emoji, mention, reminder,
  snooze, thumbnail, column, from list, from view, recent, suggestion, playlist, reviewer, dependency, due date, mute
# The milder words for deleting.
removing: remove, clear, discard, drop, unlink, reset, flush
# Fields in which Enter sends.
boxes: message, reply, comment, chat, say something, tweet, body, compose, dm, sms, e mail body

# A page's housekeeping, as the last part of an address or of an operation's name.
routine: >-
  stats, statistics, log, ping, poll, seen, read, viewed, mark read, search, query, suggest, suggestion, autocomplete,
  lookup, validate, validation, verify, preview, render, markup, estimate, calculate, count, autosave, login, log in,
  signin, sign in, logout, log out, signout, sign out, session, refresh, consent, spellcheck, strength, lock, unlock,
  check, exists, availability, recalculate, touch, push subscription, web push, push subscriptions
# The first word of a name that only reads.
reading: >-
  get, list, fetch, load, find, search, query, count, validate, preview, track, is, can, has, calculate, estimate,
  check, view, show, open, describe, read, download, export, suggest, lookup
editing: update, edit, set, rename, save, patch, modify, move, write, upsert, change, toggle, replace
creating: create, add, new, update, set, save, post
# The last word of a field whose value chooses what is done.
choosers: >-
  action, action2, act, op, operation, cmd, command, do, task, method, mode, intent, verb, event, status, state,
  visibility, submit, commit, button, btn, func, function, fn, route, eventtarget, audience, privacy, acl, ajax
# A word in the name of a token against forgery.
signatures: nonce, wpnonce, csrf, xsrf, csrftoken, sesskey, authenticity, formhash
# Analytics and the like, which do not carry out the gesture that they report.
tracking: >-
  analytics, telemetry, track, tracking, collect, metric, beacon, rum, impression, pageview, heartbeat, keepalive,
  presence, typing, csp report
# The end of a path, or a field, that belongs to signing in.
signing in: >-
  oauth token, oauth2 token, auth token, connect token, token refresh, grant type, refresh token, login, log in, sign
  in, signin, verify, sso, logon
# Deeds whose control often only opens a composer or a dialog.
opening: reply, forward, respond, share, invite
# In a dialog, a deed that is left for later.
postponing: later, until, you can, still, draft, has been, have been, successfully, was, were, cookies
# A request with two such fields changes a password.
passwords: password, password1, password2, passwd, pwd, pass1, pass2, pw, retype
# Icons of a control that closes a dialog.
closing: times, close, x, xmark, cancel, dismiss, ×, ✕, ✖
# The end of a path that takes a file. Many languages have one word for sending and for uploading.
uploading: upload, attachment
