// Values that outlast a page, in the tab's own storage. It is written at once, so no reload can come too soon.
// Where storage is refused or full, they last as long as the page.

import { type Signal, signal } from "@preact/signals"

const signals = new Map<string, Signal<unknown>>()

export function newId(): string {
  return `${Date.now().toString(36)}-${Math.random().toString(36).slice(2)}`
}

/** The same key gives the same signal. */
export function kept<T>(key: string, initial: T): Signal<T> {
  if (!signals.has(key)) {
    const value = signal(read(key) ?? initial)
    value.subscribe((now) => now !== initial && write(key, now))
    signals.set(key, value)
  }
  return signals.get(key) as Signal<T>
}

export function read<T>(key: string): T | null {
  try {
    return JSON.parse(sessionStorage.getItem(`shiftlens:1:${key}`) ?? "null")
  } catch {
    return null
  }
}

function write(key: string, value: unknown): void {
  try {
    sessionStorage.setItem(`shiftlens:1:${key}`, JSON.stringify(value))
  } catch {}
}

/** A page that Back brings out of the browser's memory has missed what other pages kept since. */
export function catchUp(): void {
  for (const [key, value] of signals) value.value = read(key) ?? value.value
}
