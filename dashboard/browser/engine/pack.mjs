// Packs the worker's runtime. `dashboard/bundle.py` runs this, with the folder to fill and perhaps one of libraries.

import { readFileSync, writeFileSync } from "node:fs"
import { resolve } from "node:path"
import { gzipSync } from "node:zlib"
import { loadPyodide } from "pyodide"

const [target, libraries] = process.argv.slice(2)
const pyodide = await loadPyodide()
pyodide.mountNodeFS("/project", resolve("../.."))
pyodide.mountNodeFS("/pyodide", resolve("node_modules/pyodide"))
pyodide.mountNodeFS("/target", target)
pyodide.runPython(readFileSync("../engine/precompile.py", "utf8"))
pyodide.runPython('pack_caches("/project", "/target/caches.bin")')

if (libraries) {
  pyodide.mountNodeFS("/libraries", libraries)
  pyodide.runPython(`
pack_standard_library("/pyodide/python_stdlib.zip", "/target/stdlib.bin")
pack_libraries("/libraries/numpy", "/target/numpy.bin")
pack_libraries("/libraries/onnx", "/target/onnx.bin")`)
  writeFileSync(`${target}/python.bin`, gzipSync(readFileSync("node_modules/pyodide/pyodide.asm.wasm"), { level: 9 }))
}
