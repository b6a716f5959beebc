#!/usr/bin/env bash
# Runs a Dovecot that was unpacked and not installed. Usage: dovecot.sh UNPACKED CONFIGURATION
set -euo pipefail

# Dovecot has /usr/lib/dovecot built in, so it gets a /usr/lib of its own.
mounts=(--tmpfs /usr/lib)
for entry in /usr/lib/*; do
  mounts+=(--ro-bind-try "$entry" "$entry")
done
mounts+=(--ro-bind "$1/usr/lib/dovecot" /usr/lib/dovecot)

# It refuses to handle mail as root, and looks for /usr/bin/doveconf unless doveconf has started it.
exec bwrap --dev-bind / / "${mounts[@]}" --unshare-user --uid 65534 --gid 65534 --unshare-pid --die-with-parent \
  "$1/usr/bin/doveconf" -f service=master -c "$2" -m master -p -e "$1/usr/sbin/dovecot" -F -c "$2"
