// Notes when the last input came, and when the last frame that changed a canvas or an element ended.

window.inputAt = window.paintedAt = 0
const nextFrame = requestAnimationFrame.bind(window)
let insideFrame = false,
  noted = false

window.requestAnimationFrame = (callback) =>
  nextFrame((time) => {
    insideFrame = true
    setTimeout(() => (insideFrame = false))
    callback(time)
  })

function noteChange() {
  if (noted) return
  noted = true
  const { port1, port2 } = new MessageChannel() // a message is handled only after the frame's painting
  port1.onmessage = () => {
    noted = false
    window.paintedAt = performance.now()
  }
  if (insideFrame) port2.postMessage(null)
  else nextFrame(() => port2.postMessage(null))
}

function after(prototype, name, then) {
  const original = prototype[name]
  prototype[name] = function (...values) {
    const result = original.apply(this, values)
    then(result)
    return result
  }
}

const observe = (root) =>
  new MutationObserver(noteChange).observe(root, {
    subtree: true,
    childList: true,
    attributes: true,
    characterData: true,
  })
observe(document)
after(Element.prototype, "attachShadow", observe)
for (const name of ["drawImage", "putImageData", "fill", "fillRect", "stroke", "strokeRect"])
  after(CanvasRenderingContext2D.prototype, name, noteChange)
for (const type of ["pointermove", "click", "input"])
  addEventListener(type, () => (window.inputAt = performance.now()), true)

// The browser reports when it paints the elements that carry this attribute.
window.previewed = []
new PerformanceObserver((list) => previewed.push(...list.getEntries().map((each) => each.startTime))).observe({
  type: "element",
})
new MutationObserver(() => {
  for (const each of document.querySelectorAll("#waiting :is(h1, img)")) each.elementTiming ||= "preview"
}).observe(document, { subtree: true, childList: true })

/** The time from the last input to the first frame in which the element's text is another. */
window.whenChanged = async (element) => {
  const before = element.textContent
  while (element.textContent === before) await new Promise(nextFrame)
  return performance.now() - inputAt
}
