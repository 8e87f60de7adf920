import assert from "node:assert/strict"
import { test } from "node:test"
import { marked, readNumber } from "../../../dashboard/browser/teach/marking.ts"

test("a number is read as students type it", () => {
  const typed = {
    4.5: ["4.5", " 4,5 ", "9/2", "+4.50"],
    5: ["5x5", "5 × 5", "r = 5", "5 pixels", "5.", "５"],
    1024: ["1,024"],
  }
  for (const [number, texts] of Object.entries(typed)) {
    for (const text of texts) assert.equal(readNumber(text), Number(number), text)
  }
  assert.deepEqual(["−3", "0,125", ".25"].map(readNumber), [-3, 0.125, 0.25])
  for (const text of ["", "five", "5x6", "1/0", "3 4", "1,2,3", "2+2"]) assert.equal(readNumber(text), null, text)
})

test("two decimals are enough, the order of clicks does not matter, and every slip that fits is named", () => {
  const answer = (values, remark = "") => ({ values, remark })
  const typed = {
    right: answer([2 / 3]),
    mistakes: [answer([2], "a"), answer([3], "b"), answer([2], "c")],
    tolerance: 0.005,
  }
  const verdicts = ["0.67", "0.66", ""].map((text) => marked(typed, { typed: text, picked: [] }).verdict)
  assert.deepEqual(verdicts, ["right", "wrong", "shown"])
  assert.deepEqual(marked(typed, { typed: "2", picked: [] }).slips, ["a", "c"])
  const clicked = { pane: "original", right: answer([2, 10]), mistakes: [], tolerance: 0.005 }
  const picks = [[10, 2], [2], [2, 10, 11]]
  assert.deepEqual(
    picks.map((picked) => marked(clicked, { typed: "", picked }).verdict),
    ["right", "wrong", "wrong"],
  )
})
