// Counts over a rectangle of one map. Everything outside it is 0, so the work follows the field's size, not the map's.

const LARGEST_SCRATCH = 2 ** 22
const LINE = new Float64Array(2 ** 14) // as long as the longest row of any map

/** Memory that one figure's traces use again and again. Fresh arrays on every move would stall on garbage collection. */
export class Scratch {
  memory = new Float64Array(0)
  used = 0

  /** Ends the life of every region made so far. */
  reset() {
    if (Math.min(this.used, LARGEST_SCRATCH) > this.memory.length) this.memory = new Float64Array(Math.min(2 * this.used, LARGEST_SCRATCH))
    this.used = 0
  }

  region(left, top, right, bottom, count = 0) {
    const start = this.used, end = this.used += (right - left) * (bottom - top)
    const counts = end <= this.memory.length ? this.memory.subarray(start, end) : new Float64Array(end - start)
    return new Region(this, counts.fill(count), left, top, right, bottom)
  }
}

class Region {
  constructor(scratch, counts, left, top, right, bottom) {
    Object.assign(this, {scratch, counts, left, top, right, bottom, width: right - left})
  }

  has(row, col) {
    return row >= this.top && row < this.bottom && col >= this.left && col < this.right
      && this.counts[(row - this.top) * this.width + col - this.left] > 0
  }

  plus(other) {
    if (!other?.counts.length) return this
    if (!this.counts.length) return other
    const sum = this.scratch.region(Math.min(this.left, other.left), Math.min(this.top, other.top), Math.max(this.right, other.right), Math.max(this.bottom, other.bottom))
    for (const {left, top, bottom, width, counts} of [this, other]) {
      for (let row = top; row < bottom; row++) add(counts, (row - top) * width, sum.counts, (row - sum.top) * sum.width + left - sum.left, width)
    }
    return sum
  }

  /** Carry the counts along links: each cell adds its count to every cell that its row and its column lead to. */
  along(rows, cols) {
    const [top, bottom] = rows.reach(this.top, this.bottom), [left, right] = cols.reach(this.left, this.right)
    const next = this.scratch.region(left, top, right, bottom)
    if (!next.counts.length) return next
    for (let row = this.top; row < this.bottom; row++) {
      const line = LINE.fill(0, 0, next.width)
      spread(this.counts, (row - this.top) * this.width, cols, this.left, this.right, line, left)
      for (let k = rows.starts[row]; k < rows.starts[row + 1]; k++) add(line, 0, next.counts, (rows.targets[k] - top) * next.width, next.width)
    }
    return next
  }

  /** Adds how many `cells` are lit, their largest count, the `rows` that they are in, and the `box` around them. */
  surveyed() {
    if (this.rows) return this
    const {counts} = this, rows = []
    let cells = 0, most = 0, first = this.right, last = -1
    for (let row = this.top, at = 0; row < this.bottom; row++) {
      const before = cells
      for (let col = this.left; col < this.right; col++) {
        const count = counts[at++]
        if (count === 0) continue
        cells++
        if (count > most) most = count
        if (col < first) first = col
        if (col > last) last = col
      }
      if (cells > before) rows.push(row)
    }
    return Object.assign(this, {cells, most, rows, box: cells ? [first, rows[0], last + 1, rows.at(-1) + 1] : null})
  }
}

// The inner loops stand alone, where the browser's compiler gets to them after a few calls.

function add(from, start, into, at, length) {
  for (let i = 0; i < length; i++) into[at + i] += from[start + i]
}

function spread(counts, at, {starts, targets}, first, stop, line, left) {
  for (let col = first; col < stop; col++) {
    const count = counts[at++]
    for (let k = starts[col], end = starts[col + 1]; k < end; k++) line[targets[k] - left] += count
  }
}

/** Pairs of cells along one axis, as lists: cell i leads to targets[starts[i]] up to targets[starts[i + 1]]. */
export class Links {
  constructor(pairs, cells) {
    pairs.sort((a, b) => a[0] - b[0])
    this.targets = Int32Array.from(pairs, pair => pair[1])
    this.starts = new Int32Array(cells + 1)
    for (const [from] of pairs) this.starts[from + 1]++
    for (let i = 0; i < cells; i++) this.starts[i + 1] += this.starts[i]
  }

  /** The range that a range of cells leads to. */
  reach(start, stop) {
    let first = 2 ** 20, last = -1
    for (let k = this.starts[start]; k < this.starts[stop]; k++) {
      first = Math.min(first, this.targets[k])
      last = Math.max(last, this.targets[k])
    }
    return last < 0 ? [0, 0] : [first, last + 1]
  }
}
