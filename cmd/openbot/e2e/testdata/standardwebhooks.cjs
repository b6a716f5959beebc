// Signs or verifies one message with the reference library, and prints the headers or the verified payload.
// It reads {secret, body} with either the headers to verify, or the id and the age in seconds to sign with.
const { Webhook } = require("standardwebhooks");

const { secret, body, headers, id, age } = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
const webhook = new Webhook(secret);
if (headers) {
  console.log(JSON.stringify(webhook.verify(body, headers)));
} else {
  const seconds = Math.floor(Date.now() / 1000) - age;
  const signature = webhook.sign(id, new Date(seconds * 1000), body);
  console.log(JSON.stringify({ "webhook-id": id, "webhook-timestamp": `${seconds}`, "webhook-signature": signature }));
}
