// Reads what `dashboard/frame/wire.py` writes.

import type { Delta, Frame } from "../types"

const MOST_PARSED = 400
const ARRAYS = { i1: Int8Array, i2: Int16Array, i4: Int32Array, f8: Float64Array }

interface WireArray {
  $array: keyof typeof ARRAYS
  over: number
  bytes: string
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const letters = atob(text)
  const bytes = new Uint8Array(letters.length)
  for (let i = 0; i < letters.length; i++) bytes[i] = letters.charCodeAt(i)
  return bytes
}

function numbersOf({ $array, over, bytes }: WireArray): Float64Array {
  const numbers = new Float64Array(new ARRAYS[$array](fromBase64(bytes).buffer))
  if (over !== 1) for (let i = 0; i < numbers.length; i++) numbers[i] /= over
  return numbers
}

/** Equal parts come out as one object, so that nothing is drawn twice. */
export class Parts {
  private readonly parsed = new Map<string, unknown>()

  frame(root: string, texts: ReadonlyMap<string, string>): Frame {
    const revived = (value: unknown): unknown => {
      if (typeof value !== "object" || value === null) return value
      if (Array.isArray(value)) return value.map(revived)
      if ("$part" in value) return part(String(value.$part))
      if ("$array" in value) return numbersOf(value as WireArray)
      return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, revived(member)]))
    }
    const part = (id: string): unknown => {
      const value = this.parsed.get(id) ?? revived(JSON.parse(texts.get(id) ?? ""))
      this.parsed.delete(id) // a map keeps its order, so the least lately used comes first
      this.parsed.set(id, value)
      return value
    }
    const frame = part(root) as Frame
    for (const id of this.parsed.keys()) if (this.parsed.size > MOST_PARSED) this.parsed.delete(id)
    return frame
  }
}

/** Every part of a frame, given those of the last one. */
export function textsOf({ parts }: Delta, held: ReadonlyMap<string, string>): Map<string, string> {
  return new Map(Object.entries(parts).map(([id, text]) => [id, text || (held.get(id) ?? "")]))
}
