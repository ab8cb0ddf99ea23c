// Usage: node webmscore.cjs INPUT OUTPUT_STEM [parts].
// Opens INPUT in the MuseScore 4.0 core, makes its linked parts if asked, and saves it in three forms.
const fs = require("node:fs");
const path = require("node:path");

// With fetch defined, the library tries to download its own files instead of reading them.
delete globalThis.fetch;
const WebMscore = require("webmscore");

async function main([input, stem, parts]) {
  await WebMscore.ready;
  const score = await WebMscore.load(path.extname(input).slice(1), fs.readFileSync(input));
  if (parts) await score.generateExcerpts();
  fs.writeFileSync(`${stem}.mscz`, await score.saveMsc("mscz"));
  fs.writeFileSync(`${stem}.musicxml`, await score.saveXml());
  fs.writeFileSync(`${stem}.mid`, await score.saveMidi());
}

main(process.argv.slice(2)).then(
  () => process.exit(0),
  (error) => {
    console.error(error);
    process.exit(1);
  },
);
