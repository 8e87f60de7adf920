import assert from "node:assert/strict"
import { test } from "node:test"
import { carried, readLink } from "../../../dashboard/browser/work/address.ts"
import { Work } from "../../../dashboard/browser/work/work.ts"

const model = { id: "1", name: "big.onnx" }
const answer = (answers, refused, problems = {}) => ({ answers, refused, problems })

test("typed text goes only once it has been taken, and not if it was edited since", () => {
  const work = new Work("typing", "network")
  const outcomes = [
    [answer(["a"], true, { state: "No." }), "ReLU("],
    [answer(["a"], false, { network: "No." }), "ReLU("],
    [answer(["a"], false), undefined],
  ]
  for (const [shown, left] of outcomes) {
    work.type("network", "ReLU(")
    work.wait({ id: "a", settings: {}, drafts: { network: "ReLU(" } })
    work.settle(shown)
    assert.equal(work.drafts.value.network, left)
  }
  work.wait({ id: "b", settings: {}, drafts: { network: "ReLU()" } })
  work.type("network", "ReLU(); Max")
  work.settle(answer(["b"], false))
  assert.equal(work.drafts.value.network, "ReLU(); Max")
})

test("a refused model is named, and does not replace the open one", () => {
  const work = new Work("models", "network")
  work.wait({ id: "a", settings: { network: "own" }, things: { model }, about: model.name })
  assert.deepEqual(work.wanted.value, { model })
  assert.deepEqual(work.settle(answer(["a"], true, { state: "Too large." })), { state: "big.onnx: Too large." })
  assert.deepEqual([work.wanted.value, work.unopened.value], [{}, model])
})

test("an earlier address goes on with the visit only after a reload", () => {
  const work = new Work("visits", "pooling")
  const arrive = (query, reloaded, edition = "1") => {
    work.open("?other", "1", false)
    work.open("?first", "1", false)
    work.noteQuery("?second")
    return work.open(query, edition, reloaded)
  }
  assert.deepEqual([arrive("?second", false), arrive("?first", true)], [true, true])
  assert.deepEqual(
    [arrive("?first", false), arrive("?third", true), arrive("?second", true, "2")],
    [false, false, false],
  )
})

test("a link is split into settings, view options and problems", () => {
  const options = { theme: { pattern: "light|dark", advice: "Choose." }, embed: { pattern: "0|1", advice: "" } }
  const page = { name: "pooling", exhibits: [{ defaults: { my_gain: "1" } }] }
  const setup = { rules: { options, foreign: ".*_.*" }, links: {} }
  assert.deepEqual(readLink("?my_gain=2&utm_source=x&strde=2&theme=blue&embed=1&lesson=pooling", page, setup), {
    settings: { my_gain: "2", strde: "2" },
    view: { embed: "1" },
    problems: { theme: "theme cannot be “blue”. Choose." },
  })
})

test("a query leaves out the defaults and whatever is too long", () => {
  assert.deepEqual(carried({ a: "1", b: "x".repeat(20_000), c: "0" }, { c: "0" }), { a: "1", b: "own" })
})
