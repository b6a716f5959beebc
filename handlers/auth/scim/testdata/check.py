"""Runs scim2-tester against the base URL in argv, with the token in SCIM_TOKEN, and prints each result as JSON."""

import json
import os
import sys

from httpx2 import Client
from scim2_client.engines.httpx2 import SyncSCIMClient
from scim2_tester import check_server, filling

random_example = filling.get_random_example_value


def example(context, path):
    """A person needs an email address, so a userName is one here. The tester would send a bare UUID."""
    if str(path).endswith("userName"):
        return f"{context.random_uuid()}@example.test"
    return random_example(context, path)


filling.get_random_example_value = example

headers = {"Authorization": "Bearer " + os.environ["SCIM_TOKEN"]}
client = SyncSCIMClient(Client(base_url=sys.argv[1], headers=headers, trust_env=False, timeout=60))
results = check_server(client, seed=1)
json.dump([{"status": r.status.name, "title": r.title, "reason": r.reason} for r in results], sys.stdout)
