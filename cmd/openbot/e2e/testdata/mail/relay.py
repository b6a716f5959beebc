"""An SMTP server that wants a password or a token, and prints each mail as Python's own parser reads it."""

import base64
import email.policy
import json
import signal
import sys

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

port, username, secret = sys.argv[1:]


class Handler:
    async def auth_XOAUTH2(self, server, args):
        wanted = f"user={username}\1auth=Bearer {secret}\1\1"
        return AuthResult(success=base64.b64decode(args[1]).decode() == wanted, handled=False)

    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        mail = {
            "recipients": envelope.rcpt_tos,
            "header": {name.lower(): str(value) for name, value in message.items()},
            "text": message.get_body(["plain"]).get_content(),
            "files": {part.get_filename(): part.get_payload(decode=True).decode() for part in message.iter_attachments()},
        }
        print(json.dumps(mail), flush=True)
        return "250 OK"


def check(server, session, envelope, mechanism, given):
    return AuthResult(success=(given.login.decode(), given.password.decode()) == (username, secret), handled=False)


options = {"authenticator": check, "auth_required": True, "auth_require_tls": False, "ready_timeout": 90}
Controller(Handler(), hostname="127.0.0.1", port=int(port), server_hostname="smtp.office.test", **options).start()
signal.pause()
