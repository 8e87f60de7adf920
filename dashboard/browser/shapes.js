// SVG paths, in cells.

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

export function filled(counts, width, [left, top, right, bottom]) {
  let d = ""
  for (let row = top; row < bottom; row++) {
    for (let col = left; col < right; col++) if (counts[row * width + col] > 0) d += square(row, col)
  }
  return d
}

/** The edges between lit and unlit cells. */
export function outline(counts, width, [left, top, right, bottom]) {
  const lit = (row, col) => row >= top && row < bottom && col >= left && col < right && counts[row * width + col] > 0
  let d = ""
  for (let row = top; row <= bottom; row++) {
    for (let col = left; col <= right; col++) {
      if (lit(row, col) !== lit(row - 1, col)) d += `M${col} ${row}h1`
      if (lit(row, col) !== lit(row, col - 1)) d += `M${col} ${row}v1`
    }
  }
  return d
}

/** A stroke over a halo, so that it shows on any cell. */
export const stroked = (kind, d) => d ? [`g.${kind}`, {}, ["path.halo", {d}], ["path", {d, "data-mark": kind}]] : null
