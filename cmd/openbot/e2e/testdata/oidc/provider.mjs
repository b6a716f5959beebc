// An OpenID Connect provider on loopback, which prints its issuer. Any password signs in any of its accounts.
import { createServer } from "node:http";
import Provider from "oidc-provider";

const { callback, secret, accounts } = JSON.parse(process.argv[2]);
const server = createServer().listen(0, "127.0.0.1", () => {
  // Another name than the product's, so that the browser treats it as another site.
  const issuer = `http://localhost:${server.address().port}`;
  const provider = new Provider(issuer, {
    clients: [{ client_id: "openbot", client_secret: secret, redirect_uris: [callback] }],
    pkce: { required: () => true },
    claims: { email: ["email", "email_verified"], profile: ["name"], groups: ["groups"] },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts[sub] }) }),
  });
  server.on("request", provider.callback());
  console.log("issuer", issuer);
});
process.stdin.on("end", () => process.exit()).resume();
