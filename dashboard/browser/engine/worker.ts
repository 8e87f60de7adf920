// The worker that runs a page's sessions. `dashboard/engine/sessions.py` is the Python that it starts.

import { loadPyodide, type PyodideAPI, version } from "pyodide"
import createPyodideModule from "pyodide/pyodide.asm.mjs"
import { info } from "pyodide/pyodide-lock.json"
import type { EngineFiles } from "../types"
import { greyOf } from "./pictures.ts"

/** A string is a session's message. */
export type News = string | { loaded: number } | { ready: true } | { failed: string }

const AT_START = ["python", "stdlib", "numpy", "caches", "sources", "openings"]
const EMPTY_MODULE = Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0)
const download = fetch.bind(self)
const tell = (news: News) => postMessage(news)
const fail = (error: unknown) => tell({ failed: String(error) })

let receiving: Promise<(text: string) => Promise<void>> | undefined
let queue = Promise.resolve()

addEventListener("message", ({ data }: MessageEvent<EngineFiles | string>) => {
  if (typeof data === "string") queue = queue.then(async () => (await receiving)?.(data)).catch(fail)
  else {
    receiving = start(data)
    receiving.then(() => tell({ ready: true }), fail)
  }
})

async function start({ archives }: EngineFiles) {
  new WebAssembly.Module(EMPTY_MODULE) // throws where a policy forbids it, which Pyodide would only log
  const total = AT_START.reduce((sum, name) => sum + archives[name].size, 0)
  let loaded = 0
  const count = (bytes: number) => {
    loaded += bytes
    tell({ loaded: loaded / total })
  }
  const [python, stdlib, numpy, caches, sources, openings] = await Promise.all(
    AT_START.map((name) => unpacked(archives[name].address, count)),
  )
  const compiled = python.clone().arrayBuffer() // which fails if the download does
  const zips = Promise.all([numpy, caches, sources].map((each) => each.arrayBuffer()))
  // Pyodide asks for two files by their usual names. Ours are compressed, since a plain host would not do that.
  self.fetch = async (address) => (String(address).endsWith(".wasm") ? python : stdlib)
  const [pyodide] = await Promise.all([
    loadPyodide({
      indexURL: location.href,
      createPyodideModule,
      lockFileContents: { info: { ...info, arch: "wasm32", version }, packages: {} },
      stderr: console.warn,
    }),
    compiled,
    zips,
  ])
  // Very deeply nested text overflows the browser's stack and ends Python. There is no public way to hear of that.
  ;(pyodide as unknown as { _api: { on_fatal: typeof fail } })._api.on_fatal = fail
  for (const zip of await zips) unzip(pyodide, zip)

  const installed = new Set<string>()
  const host = {
    post: tell,
    decode: (content: { toJs(): Uint8Array<ArrayBuffer> }) => greyOf(new Blob([content.toJs()])),
    async install(name: string) {
      if (!installed.has(name)) unzip(pyodide, await (await unpacked(archives[name].address)).arrayBuffer())
      installed.add(name)
    },
  }
  const sessions = pyodide.pyimport("dashboard.engine.sessions").Sessions(await openings.text(), host)
  return (text: string) => sessions.receive(text)
}

async function unpacked(address: string, count?: (bytes: number) => void): Promise<Response> {
  const answer = await download(new URL(address, location.href))
  if (!answer.ok || !answer.body) throw new Error(`${address} is missing`)
  const counting = new TransformStream({
    transform(piece, stream) {
      count?.(piece.length)
      stream.enqueue(piece)
    },
  })
  const body = answer.body.pipeThrough(counting).pipeThrough(new DecompressionStream("gzip"))
  return new Response(body, { headers: { "Content-Type": "application/wasm" } })
}

function unzip(pyodide: PyodideAPI, zip: ArrayBuffer): void {
  pyodide.unpackArchive(zip, "zip")
  pyodide.pyimport("importlib").invalidate_caches()
}
