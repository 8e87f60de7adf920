import assert from "node:assert/strict"
import { test } from "node:test"
import { filesOf, painted, undone, withFile } from "../../../dashboard/browser/work/things.ts"

const photo = { id: "1", name: "photo.png" }
const stroke = (...cells) => ({ grid: [8, 8], cells, shade: 1 })

test("painting on a drawing keeps the earlier picture, and undoing brings all back", () => {
  const before = withFile({}, "picture", photo)
  const after = painted(before, "duck", stroke(3), true)
  assert.deepEqual(
    after.pictures.map(({ under }) => under),
    [photo, "duck"],
  )
  assert.deepEqual(undone(after), [before, "duck"])
})

test("a drag is one stroke, and each stroke is undone alone", () => {
  const one = painted(withFile({}, "picture", photo), "own", stroke(1, 2), true)
  const dragged = painted(one, "own", stroke(2, 3), false)
  assert.deepEqual(dragged.pictures[0].strokes, [stroke(1, 2, 3)])
  assert.deepEqual(undone(painted(dragged, "own", stroke(9), true)), [dragged, "own"])
  assert.deepEqual(filesOf(undone(dragged)[0]), [photo])
})
