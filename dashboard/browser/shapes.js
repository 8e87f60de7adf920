// SVG paths, in cells.

export const OUTLINED_SIDE = 96 // on finer maps a cell is thinner than its outline, so only the box around them is drawn
export const box = (left, top, right, bottom) => `M${left} ${top}H${right}V${bottom}H${left}Z`
export const square = (row, col, inset = 0) => box(col + inset, row + inset, col + 1 - inset, row + 1 - inset)
export const ring = (row, col) => `M${col + 0.1} ${row + 0.5}a.4 .4 0 1 0 .8 0a.4 .4 0 1 0 -.8 0`
export const polyline = points => "M" + points.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")

export function lattice([height, width]) {
  let d = ""
  for (let row = 1; row < height; row++) d += `M0 ${row}H${width}`
  for (let col = 1; col < width; col++) d += `M${col} 0V${height}`
  return d
}

export function filled(region) {
  let d = ""
  for (const row of region.rows) {
    for (let col = region.left; col < region.right; col++) if (region.has(row, col)) d += square(row, col)
  }
  return d
}

/** The edges between lit and unlit cells. */
export function outline(region) {
  const [left, top, right, bottom] = region.box
  if (region.cells === (right - left) * (bottom - top)) return box(left, top, right, bottom)
  let d = ""
  for (let row = top; row <= bottom; row++) {
    for (let col = left; col <= right; col++) {
      if (region.has(row, col) !== region.has(row - 1, col)) d += `M${col} ${row}h1`
      if (region.has(row, col) !== region.has(row, col - 1)) d += `M${col} ${row}v1`
    }
  }
  return d
}

/** A stroke over a halo, so that it shows on any cell. */
export const stroked = (kind, d) => d ? [`g.${kind}`, {}, ["path.halo", {d}], ["path", {d, "data-mark": kind}]] : null
