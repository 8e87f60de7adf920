import assert from "node:assert/strict"
import { test } from "node:test"
import { between, rescaled, twinOf } from "../../../dashboard/browser/trace/cells.ts"

test("an edge stays an edge, and a map of the same size moves no cell", () => {
  for (const [from, to] of [
    [32, 16],
    [16, 32],
    [7, 224],
    [9, 9],
  ]) {
    assert.deepEqual(rescaled({ row: 0, col: from - 1 }, [from, from], [to, to]), { row: 0, col: to - 1 })
    for (let row = 0; row < from; row++) assert.equal(rescaled({ row, col: 0 }, [from, 1], [from, 1]).row, row)
  }
})

test("the only cell of a map goes to the middle of a larger one", () => {
  assert.deepEqual(rescaled({ row: 0, col: 0 }, [1, 1], [7, 9]), { row: 3, col: 4 })
})

test("a stroke leaves no gaps", () => {
  const cells = between({ row: 9, col: 0 }, { row: 0, col: 3 })
  assert.deepEqual(
    cells.map(({ row }) => row),
    [9, 8, 7, 6, 5, 4, 3, 2, 1, 0],
  )
  assert.deepEqual([...new Set(cells.map(({ col }) => col))], [0, 1, 2, 3])
})

test("a cell has no twin if either table says so", () => {
  const map = {
    twin: {
      map: "other",
      tables: [
        [0, 1],
        [-1, 0],
      ],
    },
  }
  assert.equal(twinOf(map, { row: 1, col: 0 }), null)
  assert.deepEqual(twinOf(map, { row: 1, col: 1 }), { pane: "other", row: 1, col: 0 })
})
