// Numbers in sentences.

export function spelled(value: number, signed = false): string {
  return (signed && value > 0 ? "+" : "") + String(Number(value.toPrecision(12))).replace("-", "−")
}

export function rounded(value: number, digits: number): string {
  return spelled(Number(value.toPrecision(digits)))
}

export function counted(n: number, noun: string): string {
  return `${String(n).replace(/\B(?=(\d{3})+$)/g, ",")} ${noun}${n === 1 ? "" : "s"}`
}

export function cannotBe(name: string, value: string, advice: string): string {
  return `${name} cannot be “${value.slice(0, 40)}”. ${advice}`
}
