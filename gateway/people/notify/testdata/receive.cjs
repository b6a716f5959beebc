// Does a push service's check of the VAPID signature, and a browser's decryption, and prints the claims and the message.
const crypto = require("node:crypto");
const ece = require("http_ece");

const input = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
const [, token, key] = input.authorization.match(/^vapid t=(\S+), k=(\S+)$/);
const [header, claims, signature] = token.split(".");
const point = Buffer.from(input.serverKey, "base64url");
const jwk = { kty: "EC", crv: "P-256", x: point.toString("base64url", 1, 33), y: point.toString("base64url", 33) };
const signer = { key: jwk, format: "jwk", dsaEncoding: "ieee-p1363" };
const signed = crypto.verify("sha256", Buffer.from(`${header}.${claims}`), signer, Buffer.from(signature, "base64url"));
if (!signed || key !== input.serverKey) throw new Error("the token is not the server's");

const privateKey = crypto.createECDH("prime256v1");
privateKey.setPrivateKey(input.privateKey, "base64");
const message = ece.decrypt(Buffer.from(input.body, "base64"), { version: "aes128gcm", privateKey, authSecret: input.auth });
console.log(JSON.stringify({ ...JSON.parse(Buffer.from(claims, "base64url")), ...JSON.parse(message) }));
