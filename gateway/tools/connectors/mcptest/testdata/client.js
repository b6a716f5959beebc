// The official client, driven by lines of JSON: {} lists the tools, and {name, arguments} calls one.
// Given a redirect address in the place of a token, it signs in by OAuth: it prints {authorize} and reads {code}.
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [url, token, redirectUrl] = process.argv.slice(2);
const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const print = (value) => console.log(JSON.stringify(value));
const failure = (error) => ({ error: error.message });

const kept = {};
const authProvider = {
  redirectUrl,
  clientMetadata: { client_name: "Test <b>client</b>", redirect_uris: [redirectUrl] },
  state: () => "the state",
  clientInformation: () => kept.client,
  saveClientInformation: (client) => (kept.client = client),
  tokens: () => kept.tokens,
  saveTokens: (tokens) => (kept.tokens = tokens),
  codeVerifier: () => kept.verifier,
  saveCodeVerifier: (verifier) => (kept.verifier = verifier),
  redirectToAuthorization: (address) => (kept.authorize = address),
  invalidateCredentials: (what) => delete kept[what],
};
const options = redirectUrl ? { authProvider } : { requestInit: { headers: { Authorization: `Bearer ${token}` } } };
const newTransport = () => new StreamableHTTPClientTransport(new URL(url), options);

if (redirectUrl) {
  const transport = newTransport();
  const refusal = await new Client({ name: "test", version: "1" }).connect(transport).catch(failure);
  print({ ...refusal, authorize: kept.authorize });
  await transport.finishAuth(JSON.parse((await lines.next()).value).code);
}
const client = new Client({ name: "test", version: "1" });
print(await client.connect(newTransport()).then(() => ({ instructions: client.getInstructions() }), failure));

for await (const line of lines) {
  const call = JSON.parse(line);
  print(await (call.name ? client.callTool(call, undefined, { timeout: 120_000 }) : client.listTools()).catch(failure));
}
process.exit();
