"""Prints the messages of a Maildir folder as JSON."""

import email
import email.policy
import json
import mailbox
import sys


def describe(raw):
    message = email.message_from_bytes(raw, policy=email.policy.default)
    parts = {
        part.get_filename(""): part.get_payload(decode=True).decode().replace("\r\n", "\n").strip()
        for part in message.walk()
        if not part.is_multipart()
    }
    return {"to": message["X-RcptTo"], "subject": message["Subject"], "parts": parts}


folder = mailbox.Maildir(sys.argv[1], create=False)
print(json.dumps([describe(folder.get_bytes(key)) for key in folder.iterkeys()]))
