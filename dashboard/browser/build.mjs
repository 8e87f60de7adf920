// Bundles the script and the styles into the folder that is named. `dashboard/bundle.py` runs this.

import { readFileSync } from "node:fs"
import { build } from "esbuild"

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"))
const notices = Object.keys(dependencies)
  .filter((name) => name !== "esbuild")
  .map((name) => `${name}\n\n${readFileSync(`node_modules/${name}/${name === "idb-keyval" ? "LICENCE" : "LICENSE"}`)}`)

await build({
  entryPoints: { main: "main.tsx" },
  outdir: process.argv[2],
  bundle: true,
  minify: true,
  format: "esm",
  footer: { js: `/*! This file includes:\n\n${notices.join("\n")}*/` },
  logLevel: "warning",
})
