// Usage: node webmscore.cjs INPUT OUTPUT... Saves INPUT from the MuseScore 4.0 core, in the form each suffix names.
const fs = require("node:fs");
const path = require("node:path");

// With fetch defined, the library tries to download its own files instead of reading them.
delete globalThis.fetch;
const WebMscore = require("../../tests/support/node_modules/webmscore");

const SAVERS = {
  ".mscz": (score) => score.saveMsc("mscz"),
  ".musicxml": (score) => score.saveXml(),
  ".pdf": (score) => score.savePdf(),
};

async function main([input, ...outputs]) {
  await WebMscore.ready;
  const score = await WebMscore.load(path.extname(input).slice(1), fs.readFileSync(input));
  for (const output of outputs) fs.writeFileSync(output, await SAVERS[path.extname(output)](score));
}

main(process.argv.slice(2)).then(
  () => process.exit(0),
  (error) => {
    console.error(error);
    process.exit(1);
  },
);
