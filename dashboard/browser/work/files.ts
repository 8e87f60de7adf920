// Visitors' files, in IndexedDB. A file never changes, so tabs and frames that refer to one cannot disturb each other.

import { createStore, del, delMany, get, keys, set, type UseStore } from "idb-keyval"
import type { KeptFile } from "../types"
import { newId } from "./kept.ts"

const KEPT_MS = 30 * 24 * 3600 * 1000

export interface FileRef {
  id: string
  name: string
}

const loaded = new Map<string, string>()
const originals = new Map<string, File>()
let store: UseStore | undefined

/** Where storage is refused, files last as long as the page. */
async function inStore<T>(act: (store: UseStore) => Promise<T>): Promise<T | undefined> {
  try {
    store ??= createStore("shiftlens", "files")
    return await act(store)
  } catch {
    return undefined
  }
}

export async function keepFile({ name, content }: KeptFile): Promise<FileRef> {
  const id = newId()
  loaded.set(id, content)
  await inStore((store) => set(id, content, store))
  return { id, name }
}

export async function loadFile({ id }: FileRef): Promise<void> {
  const content = loaded.get(id) ?? (await inStore((store) => get<string>(id, store)))
  if (content !== undefined) loaded.set(id, content)
}

/** Once it is loaded. */
export function keptFile({ id, name }: FileRef): KeptFile | undefined {
  const content = loaded.get(id)
  return content === undefined ? undefined : { name, content }
}

/** A file as it was chosen, until a session has read it. */
export async function keepOriginal(id: string, file: File): Promise<void> {
  originals.set(id, file)
  await inStore((store) => set(id, file, store))
}

export async function originalOf(id: string): Promise<File | undefined> {
  return originals.get(id) ?? inStore((store) => get<File>(id, store))
}

export async function dropOriginal(id: string): Promise<void> {
  originals.delete(id)
  await inStore((store) => del(id, store))
}

/** An id begins with the time when it was made. */
export async function dropOldFiles(): Promise<void> {
  const isOld = (id: string) => Date.now() - Number.parseInt(id, 36) > KEPT_MS
  await inStore(async (store) => delMany((await keys<string>(store)).filter(isOld), store))
}
