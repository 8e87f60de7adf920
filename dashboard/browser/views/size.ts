import type { RefObject } from "preact"
import { useLayoutEffect, useRef, useState } from "preact/hooks"

/** A ref for an element, and its size as that changes. An event on the page's root has it measured at once. */
export function useSize<T extends HTMLElement>(): [RefObject<T | null>, number, number] {
  const ref = useRef<T>(null)
  const [[width, height], setSize] = useState([0, 0])
  useLayoutEffect(() => {
    const element = ref.current
    if (!element) return
    const measure = () => setSize([element.clientWidth, element.clientHeight])
    const [observer, root] = [new ResizeObserver(measure), element.closest(".shiftlens")]
    observer.observe(element)
    root?.addEventListener("remeasure", measure)
    return () => {
      observer.disconnect()
      root?.removeEventListener("remeasure", measure)
    }
  }, [])
  return [ref, width, height]
}
