// The server keeps no visitor's picture, so the tab does. Where storage is full or closed, a reload says that it is missing.

export function keepPicture(lesson, rows) {
  try {
    sessionStorage.setItem(`shiftlens:${lesson}`, JSON.stringify(rows))
  } catch {}
}

export function keptPicture(lesson) {
  try {
    return sessionStorage.getItem(`shiftlens:${lesson}`)
  } catch {
    return null
  }
}
