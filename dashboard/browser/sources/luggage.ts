// The visitor's things, as a session takes them.

import type { Exhibit, FileKind, Own } from "../types"
import { keptFile } from "../work/files.ts"
import type { Things } from "../work/things.ts"

export class Luggage {
  private readonly takes: (kind: FileKind) => boolean
  /** The picture that the session has, which need not travel again with each stroke. */
  private sent?: string

  constructor({ uploads }: Exhibit) {
    this.takes = (kind) => kind in uploads
  }

  takesAny({ pictures, model }: Things): boolean {
    return Boolean((pictures?.length && this.takes("picture")) || (model && this.takes("model")))
  }

  pack({ pictures, model, photo }: Things): Own {
    const own: Own = {}
    if (model && this.takes("model")) own.model = keptFile(model)
    if (photo && this.takes("photo")) own.photo = keptFile(photo)
    if (pictures && this.takes("picture")) {
      const { under, strokes } = pictures.at(-1) ?? { under: "", strokes: [] }
      if (JSON.stringify(under) !== this.sent) own.picture = typeof under === "string" ? under : keptFile(under)
      own.strokes = strokes
      this.sent = JSON.stringify(under)
    }
    return own
  }

  forget(): void {
    this.sent = undefined
  }
}
