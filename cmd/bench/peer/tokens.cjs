// Reads a JSON array of texts, and writes how many tokens each has in the o200k_base encoding.
const { countTokens } = require("gpt-tokenizer/encoding/o200k_base");

const texts = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(texts.map((text) => countTokens(text))));
