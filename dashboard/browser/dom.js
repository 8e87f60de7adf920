// Trees are text, a node that lives on, or [tag, attributes, ...children]. Text is only ever set as text.

const SVG_TAGS = new Set(["svg", "path", "text", "g", "circle"])
const applied = new WeakMap()

export function make(tree) {
  const holder = document.createElement("div")
  patch(holder, [tree])
  return holder.firstChild
}

/** Make the children of `parent` match `trees`, keeping the elements (and so the focus) that can stay. */
export function patch(parent, trees) {
  trees.forEach((tree, i) => {
    const old = parent.childNodes[i]
    const node = tree instanceof Node ? tree : Array.isArray(tree) ? patchElement(old, tree) : patchText(old, tree)
    if (!old) parent.append(node)
    else if (node !== old) old.replaceWith(node)
  })
  while (parent.childNodes.length > trees.length) parent.lastChild.remove()
}

function patchText(old, value) {
  const text = value === false ? "" : String(value ?? "")
  if (old?.nodeType !== Node.TEXT_NODE) return document.createTextNode(text)
  if (old.data !== text) old.data = text
  return old
}

function patchElement(old, [selector, after, ...children]) {
  const previous = old?.kept ? undefined : applied.get(old)
  let node = old, before = previous?.attributes
  if (previous?.selector !== selector) {
    const [tag, ...classes] = selector.split(".")
    if (!previous || old.localName !== tag) {
      node = document.createElementNS(SVG_TAGS.has(tag) ? "http://www.w3.org/2000/svg" : "http://www.w3.org/1999/xhtml", tag)
      before = {}
    }
    setAttribute(node, "class", classes.join(" ") || null)
  }
  patch(node, children)
  for (const name in before) if (!(name in after)) setAttribute(node, name, null)
  for (const name in after) {
    // A menu always shows its value; text that someone is typing is left alone until its value changes.
    if (after[name] !== before[name] || (name === "value" && node.localName === "select")) setAttribute(node, name, after[name])
  }
  applied.set(node, {selector, attributes: after})
  return node
}

function setAttribute(node, name, value) {
  if (name.startsWith("on")) node[name] = value && (event => void value(event)) // a returned false would cancel the event
  else if (name === "value") node.value = value ?? ""
  else if (value == null || value === false) node.removeAttribute(name)
  else node.setAttribute(name, value === true ? "" : value)
}

/** An element that looks after its own content: `patch` places it, and never reuses it for another tree. */
export function kept(tree) {
  return Object.assign(make(tree), {kept: true})
}

/** Replace each tag that `tags` has a function for. */
export function expand(tree, tags) {
  if (!Array.isArray(tree)) return tree
  const [tag, attributes, ...children] = tree
  if (Object.hasOwn(tags, tag)) return expand(tags[tag](attributes, ...children), tags)
  return [tag, attributes, ...children.map(child => expand(child, tags))]
}

export function figures(value, signed = false) {
  if (value == null) return "−∞"
  return (signed && value > 0 ? "+" : "") + String(Number(value.toPrecision(12))).replace("-", "−")
}

export const counted = (n, noun) => `${String(n).replace(/\B(?=(\d{3})+$)/g, ",")} ${noun}${n === 1 ? "" : "s"}`
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high)
export const icon = d => ["svg.icon", {viewBox: "0 0 16 16", "aria-hidden": "true"}, ["path", {d}]]
export const ARROWS = {ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0]}
