import type { RefObject } from "preact"
import { useLayoutEffect, useRef, useState } from "preact/hooks"

/** A ref for an element, and its size as that changes. */
export function useSize<T extends Element>(): [RefObject<T | null>, number, number] {
  const ref = useRef<T>(null)
  const [[width, height], setSize] = useState([0, 0])
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setSize([contentRect.width, contentRect.height]))
    if (ref.current) observer.observe(ref.current)
    return () => observer.disconnect()
  }, [])
  return [ref, width, height]
}
