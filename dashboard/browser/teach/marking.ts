// Comparing a student's answer with those that a question carries.

import type { Answer, Question } from "../types"

const ROUNDING = 1e-9

export interface Attempt {
  typed: string
  /** Counted along the rows. */
  picked: number[]
  checked: boolean
}

export interface Marking {
  verdict: "right" | "wrong" | "shown"
  /** The usual mistakes that lead to this very answer. */
  slips: string[]
}

/** As students write it: 4.5, 4,5, 9/2, −3, r = 5, 9 pixels, or 5×5 where a width is asked for. Null if it is none. */
export function readNumber(typed: string): number | null {
  const text = typed
    .normalize("NFKC")
    .replace(/[−–]/g, "-")
    .replace(/^\s*[a-z]\s*=|[a-wyz][a-z]*\.?\s*$/gi, "")
    .replace(/\s*([-+/x×*])\s*/gi, "$1")
    .trim()
    .replace(/^([1-9]\d{0,2}),(\d{3})$/, "$1$2")
    .replace(",", ".")
  const parts = text.match(/^([+-]?(?:\d+\.?\d*|\.\d+))(?:([/x×*])(\d+))?$/i)
  if (!parts) return null
  const [first, second] = [Number(parts[1]), Number(parts[3])]
  if (parts[2] === "/") return second ? first / second : null
  return parts[2] ? (first === second ? first : null) : first
}

export function isBlank({ typed, picked }: Attempt): boolean {
  return !typed.trim() && !picked.length
}

export function marked({ pane, right, mistakes, tolerance }: Question, attempt: Attempt): Marking {
  if (isBlank(attempt)) return { verdict: "shown", slips: [] }
  const given = pane ? attempt.picked.toSorted((a, b) => a - b) : [readNumber(attempt.typed) ?? Number.NaN]
  const matches = ({ values }: Answer) =>
    values.length === given.length && values.every((value, i) => Math.abs(value - given[i]) <= tolerance + ROUNDING)
  if (matches(right)) return { verdict: "right", slips: [] }
  return { verdict: "wrong", slips: mistakes.filter(matches).map(({ remark }) => remark) }
}
