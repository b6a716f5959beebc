// The official client, driven by lines of JSON: {} lists the tools, and {name, arguments} calls one.
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [url, token] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1" });
const failure = (error) => ({ error: error.message });
const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { Authorization: `Bearer ${token}` } } });
console.log(JSON.stringify(await client.connect(transport).then(() => ({ instructions: client.getInstructions() }), failure)));

for await (const line of createInterface({ input: process.stdin })) {
  const call = JSON.parse(line);
  console.log(JSON.stringify(await (call.name ? client.callTool(call, undefined, { timeout: 120_000 }) : client.listTools()).catch(failure)));
}
process.exit();
