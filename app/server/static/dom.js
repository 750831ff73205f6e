// Builds and patches the page. Strings only ever become text nodes, so chat and names cannot become markup.

const SVG = "http://www.w3.org/2000/svg";

/** `h("a.chip", { href, onclick, key, style: { "--p": 0.5 } }, ...children)`. The props are optional. */
export const h = (spec, ...rest) => build((tag) => document.createElement(tag), spec, rest);
export const svg = (spec, ...rest) => build((tag) => document.createElementNS(SVG, tag), spec, rest);

function build(create, spec, rest) {
  const [tag, ...classes] = spec.split(".");
  const node = create(tag);
  const { key, style = {}, class: more, ...props } = rest[0]?.constructor === Object ? rest.shift() : {};
  node.key = key;
  node.handlers = [];
  if (more) classes.push(more);
  if (classes.length) node.setAttribute("class", classes.join(" "));
  for (const [name, value] of Object.entries(style)) node.style.setProperty(name, value);
  for (const [name, value] of Object.entries(props)) {
    if (name.startsWith("on")) {
      // A handler that happened to return false would cancel its event.
      node[name] = (event) => void value(event);
      node.handlers.push(name);
    } else if (value != null && (value !== false || name.startsWith("aria-"))) {
      node.setAttribute(name, value);
    }
  }
  for (const child of nodes(rest)) node.append(child);
  return node;
}

function nodes(children) {
  return children
    .flat(Infinity)
    .filter((child) => child || child === 0)
    .map((child) => (child instanceof Node ? child : document.createTextNode(child)));
}

/** Makes `parent` show `children`, reusing its nodes so that focus, selection and a click under way survive. */
export function patch(parent, ...children) {
  const focused = document.activeElement;
  patchChildren(parent, nodes(children));
  if (focused?.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
}

function patchChildren(parent, wanted) {
  const spare = Map.groupBy([...parent.childNodes].reverse(), identity);
  const kept = wanted.map((node) => {
    const old = spare.get(identity(node))?.pop();
    return old ? update(old, node) : node;
  });
  for (const old of [...spare.values()].flat()) old.remove();
  let place = parent.firstChild;
  for (const node of kept) {
    if (node === place) place = place.nextSibling;
    else parent.insertBefore(node, place);
  }
}

const identity = (node) => `${node.nodeName} ${node.key ?? ""}`;

function update(old, node) {
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== node.data) old.data = node.data;
    return old;
  }
  for (const name of old.getAttributeNames()) if (!node.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of node.attributes) {
    if (old.getAttribute(name) === value) continue;
    // The content security policy refuses the style attribute, but not the style object.
    if (name === "style") old.style.cssText = value;
    else old.setAttribute(name, value);
  }
  for (const name of [...old.handlers, ...node.handlers]) old[name] = node[name];
  old.handlers = node.handlers;
  patchChildren(old, [...node.childNodes]);
  return old;
}

/** Calls `draw` at most once a frame, however often the result is called. */
export function perFrame(draw) {
  let pending = false;
  return () => {
    if (pending) return;
    pending = true;
    requestAnimationFrame(() => {
      pending = false;
      draw();
    });
  };
}

/** Whether a key belongs to a text box or to the browser, and so is no shortcut. */
export const isTyping = (event) =>
  event.ctrlKey || event.metaKey || event.altKey || event.target.matches("textarea, select, input:not([type=range])");

/** Gives a function that ends what it last began, and returns a signal for the next. All end with `signal`. */
export function oneAtATime(signal) {
  let current;
  return () => {
    current?.abort();
    current = new AbortController();
    return AbortSignal.any([signal, current.signal]);
  };
}
