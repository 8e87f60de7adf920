// Counts over a rectangle of one map. Everything outside it is 0, so the work follows the field's size, not the map's.

const LARGEST_SCRATCH = 2 ** 22
const LINE = new Float64Array(2 ** 14) // as long as the longest row of any map

export type Box = [left: number, top: number, right: number, bottom: number]

/** Memory that one figure's traces use again and again. Fresh arrays on every move would stall on garbage collection. */
export class Scratch {
  private memory = new Float64Array(0)
  private used = 0

  /** Ends the life of every region made so far. */
  reset(): void {
    if (Math.min(this.used, LARGEST_SCRATCH) > this.memory.length) {
      this.memory = new Float64Array(Math.min(2 * this.used, LARGEST_SCRATCH))
    }
    this.used = 0
  }

  region(bounds: Box, count = 0): Region {
    const [left, top, right, bottom] = bounds
    const start = this.used
    this.used += (right - left) * (bottom - top)
    const fits = this.used <= this.memory.length
    const counts = fits ? this.memory.subarray(start, this.used) : new Float64Array(this.used - start)
    return new Region(this, counts.fill(count), bounds)
  }
}

export interface Lit {
  cells: number
  /** The largest count. */
  most: number
  /** Those with a lit cell. */
  rows: number[]
  box: Box | null
}

export class Region {
  readonly scratch: Scratch
  readonly counts: Float64Array
  readonly left: number
  readonly top: number
  readonly right: number
  readonly bottom: number
  readonly width: number
  private survey?: Lit

  constructor(scratch: Scratch, counts: Float64Array, [left, top, right, bottom]: Box) {
    this.scratch = scratch
    this.counts = counts
    this.left = left
    this.top = top
    this.right = right
    this.bottom = bottom
    this.width = right - left
  }

  at(row: number, col: number): number {
    const inside = row >= this.top && row < this.bottom && col >= this.left && col < this.right
    return inside ? this.counts[(row - this.top) * this.width + col - this.left] : 0
  }

  has(row: number, col: number): boolean {
    return this.at(row, col) > 0
  }

  plus(other?: Region): Region {
    if (!other?.counts.length) return this
    if (!this.counts.length) return other
    const sum = this.scratch.region([
      Math.min(this.left, other.left),
      Math.min(this.top, other.top),
      Math.max(this.right, other.right),
      Math.max(this.bottom, other.bottom),
    ])
    for (const { left, top, bottom, width, counts } of [this, other]) {
      for (let row = top; row < bottom; row++) {
        add(counts, (row - top) * width, sum.counts, (row - sum.top) * sum.width + left - sum.left, width)
      }
    }
    return sum
  }

  /** Carry the counts along links: each cell adds its count to every cell that its row and its column lead to. */
  along(rows: Links, cols: Links): Region {
    const [top, bottom] = rows.reach(this.top, this.bottom)
    const [left, right] = cols.reach(this.left, this.right)
    const next = this.scratch.region([left, top, right, bottom])
    if (!next.counts.length) return next
    for (let row = this.top; row < this.bottom; row++) {
      LINE.fill(0, 0, next.width)
      spread(this.counts, (row - this.top) * this.width, cols, this.left, this.right, left)
      for (let k = rows.starts[row]; k < rows.starts[row + 1]; k++) {
        add(LINE, 0, next.counts, (rows.targets[k] - top) * next.width, next.width)
      }
    }
    return next
  }

  get lit(): Lit {
    this.survey ??= survey(this)
    return this.survey
  }
}

// The inner loops stand alone, where the browser's compiler gets to them after a few calls.

function add(from: Float64Array, start: number, into: Float64Array, at: number, length: number): void {
  for (let i = 0; i < length; i++) into[at + i] += from[start + i]
}

function spread(counts: Float64Array, at: number, links: Links, first: number, stop: number, left: number): void {
  const { starts, targets } = links
  for (let col = first; col < stop; col++) {
    const count = counts[at + col - first]
    for (let k = starts[col], end = starts[col + 1]; k < end; k++) LINE[targets[k] - left] += count
  }
}

function survey({ counts, left, top, right, bottom }: Region): Lit {
  const rows: number[] = []
  let cells = 0
  let most = 0
  let first = right
  let last = -1
  for (let row = top, at = 0; row < bottom; row++) {
    const before = cells
    for (let col = left; col < right; col++) {
      const count = counts[at++]
      if (count === 0) continue
      cells++
      if (count > most) most = count
      if (col < first) first = col
      if (col > last) last = col
    }
    if (cells > before) rows.push(row)
  }
  return { cells, most, rows, box: cells ? [first, rows[0], last + 1, rows[rows.length - 1] + 1] : null }
}

/** Pairs of cells along one axis, as lists: cell i leads to targets[starts[i]] up to targets[starts[i + 1]]. */
export class Links {
  readonly starts: Int32Array
  readonly targets: Int32Array

  constructor(pairs: [from: number, to: number][], cells: number) {
    pairs.sort((a, b) => a[0] - b[0])
    this.targets = Int32Array.from(pairs, (pair) => pair[1])
    this.starts = new Int32Array(cells + 1)
    for (const [from] of pairs) this.starts[from + 1]++
    for (let i = 0; i < cells; i++) this.starts[i + 1] += this.starts[i]
  }

  /** The range that a range of cells leads to. */
  reach(start: number, stop: number): [number, number] {
    let first = 2 ** 20
    let last = -1
    for (let k = this.starts[start]; k < this.starts[stop]; k++) {
      first = Math.min(first, this.targets[k])
      last = Math.max(last, this.targets[k])
    }
    return last < 0 ? [0, 0] : [first, last + 1]
  }
}
