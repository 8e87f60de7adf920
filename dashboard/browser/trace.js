// Follows the tables that Python made. It knows nothing of sizes, strides or padding.

const ONE_PATH = 1e-300 // counts are only compared, and the deepest networks have more paths than a float can count from 1

/** For each wanted node, how many paths join each of its cells to one cell of node `start`. */
export function follow(nodes, start, index, wanted) {
  const seed = new Float64Array(cellsOf(nodes[start]))
  seed[index] = ONE_PATH
  const paths = new Map([[start, seed]])
  for (let i = start; i > 0; i--) {
    if (!paths.has(i)) continue
    for (const source of nodes[i].inputs) gather(paths, source, through(nodes[i], nodes[source], paths.get(i), true))
    if (!wanted.has(i) && i !== start) paths.delete(i)
  }
  const later = new Map([[start, seed]]), last = Math.max(...wanted)
  for (let i = start + 1; i <= last; i++) {
    for (const source of nodes[i].inputs) {
      if (later.has(source)) gather(later, i, through(nodes[i], nodes[source], later.get(source), false))
    }
  }
  return new Map([...paths, ...later])
}

const cellsOf = node => node.shape[0] * node.shape[1]

function gather(paths, node, counts) {
  const held = paths.get(node)
  if (!held) return paths.set(node, counts)
  const sum = held.slice()
  for (let i = 0; i < sum.length; i++) sum[i] += counts[i]
  paths.set(node, sum)
}

/** Carry counts across one layer: down from `node` to `source`, or up. */
function through(node, source, counts, down) {
  const [from, to] = down ? [node, source] : [source, node]
  if (node.whole) return new Float64Array(cellsOf(to)).fill(counts.reduce((a, b) => a + b))
  if (!node.axes) return counts
  const [rows, cols] = node.axes.map(axis => links(axis, down))
  const fromWidth = from.shape[1], width = to.shape[1], result = new Float64Array(cellsOf(to)), line = new Float64Array(width)
  for (let row = 0; row < from.shape[0]; row++) {
    let first = width, last = -1
    for (let col = 0, at = row * fromWidth; col < fromWidth; col++, at++) {
      const count = counts[at]
      if (count === 0) continue
      for (let k = cols.starts[col]; k < cols.starts[col + 1]; k++) {
        const target = cols.targets[k]
        line[target] += count
        if (target < first) first = target
        if (target > last) last = target
      }
    }
    if (last < 0) continue
    for (let k = rows.starts[row]; k < rows.starts[row + 1]; k++) {
      for (let col = first, at = rows.targets[k] * width + first; col <= last; col++, at++) result[at] += line[col]
    }
    line.fill(0, first, last + 1)
  }
  return result
}

/** An axis's table as lists: cell i leads to targets[starts[i]] up to targets[starts[i + 1]]. */
function links(axis, down) {
  const key = down ? "down" : "up"
  if (axis[key]) return axis[key]
  const pairs = axis.reads.flatMap((read, i) => read < 0 ? [] : [[Math.floor(i / axis.taps), read]])
  if (!down) pairs.forEach(pair => pair.reverse())
  pairs.sort((a, b) => a[0] - b[0])
  const starts = new Int32Array((pairs.at(-1)?.[0] ?? 0) + 2)
  for (const [from] of pairs) starts[from + 1]++
  for (let i = 1; i < starts.length; i++) starts[i] += starts[i - 1]
  return axis[key] = {starts, targets: Int32Array.from(pairs, pair => pair[1])}
}

/** The taps of one unit along one axis: the cell that each reads, or where it lands on padding. */
export function tapsOf(axis, unit) {
  if (!axis) return [{read: unit}]
  return Array.from({length: axis.taps}, (_, tap) => {
    const i = unit * axis.taps + tap
    return {read: axis.reads[i], padding: axis.padding[i]}
  })
}

/** The cell of the other picture's map that pairs with this one, if any. */
export function twinOf(map, row, col) {
  if (!map.twin) return null
  const [r, c] = map.twin.tables ? [map.twin.tables[0][row], map.twin.tables[1][col]] : [row, col]
  return r < 0 || c < 0 ? null : {pane: map.twin.map, row: r, col: c}
}

/** How many cells are lit, their largest count, and the rows and columns that they lie in. */
export function survey(counts, [height, width]) {
  let cells = 0, most = 0, left = width, right = -1
  const rows = []
  for (let row = 0, at = 0; counts && row < height; row++) {
    const before = cells
    for (let col = 0; col < width; col++, at++) {
      if (counts[at] === 0) continue
      cells++
      if (counts[at] > most) most = counts[at]
      if (col < left) left = col
      if (col > right) right = col
    }
    if (cells > before) rows.push(row)
  }
  return {counts, cells, most, rows, box: cells ? [left, rows[0], right + 1, rows.at(-1) + 1] : null}
}
