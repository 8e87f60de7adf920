// Bundles the script and the styles into the folder that is named. `dashboard/bundle.py` runs this.

import { readFileSync } from "node:fs"
import { build } from "esbuild"

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"))
const notices = Object.keys(dependencies)
  .filter((name) => name !== "esbuild" && name !== "pyodide")
  .map((name) => `${name}\n\n${readFileSync(`node_modules/${name}/${name === "idb-keyval" ? "LICENCE" : "LICENSE"}`)}`)

const options = { outdir: process.argv[2], bundle: true, minify: true, format: "esm", logLevel: "warning" }

await build({
  ...options,
  entryPoints: { main: "main.tsx" },
  footer: { js: `/*! This file includes:\n\n${notices.join("\n")}*/` },
})
await build({
  ...options,
  entryPoints: { worker: "engine/worker.ts" },
  external: ["node:*", "ws"], // which Pyodide asks for only under Node.js
  footer: { js: `/*! This file includes Pyodide ${dependencies.pyodide}. See NOTICES.txt beside it. */` },
})
