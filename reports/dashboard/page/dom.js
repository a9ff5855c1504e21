// Elements are built from values, never parsed from text, so that users' text cannot become markup.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

// Children may be nested arrays. Null, undefined, false and "" are left out, and so are such
// attributes, so that `condition && child` works.
const isPresent = (value) => value != null && value !== false && value !== "";

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (isPresent(child)) element.append(child);
  return element;
}

function build(element, classes, [first, ...rest]) {
  if (classes.length) element.classList.add(...classes);
  if (first?.constructor !== Object) return fill(element, first, rest);
  for (const [name, value] of Object.entries(first)) {
    if (!isPresent(value)) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "class") element.classList.add(value);
    else element.setAttribute(name, value);
  }
  return fill(element, rest);
}

// html("a.button", {href}, "text"): a tag with its classes, optional attributes, and children.
function html(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag || "div"), classes, rest);
}

function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS(SVG_NAMESPACE, tag), classes, rest);
}

const ICONS = {
  check: "M3.5 8.5l3 3 6-7",
  cross: "M4 4l8 8M12 4l-8 8",
  alert: "M8 3.5v5.5M8 12.2v.1",
  info: "M8 7.5v5M8 4v.1",
  search: "M11 11l3.5 3.5M12 7A5 5 0 1 1 2 7a5 5 0 0 1 10 0",
  theme: "M13.5 9.6A6 6 0 0 1 6.4 2.5a6 6 0 1 0 7.1 7.1z",
  link: "M6.5 9.5l3-3M7.5 4.5l1-1a2.8 2.8 0 0 1 4 4l-1 1M8.5 11.5l-1 1a2.8 2.8 0 0 1-4-4l1-1",
  copy: "M5.5 5.5h8v8h-8zM10.5 3.5v-1h-8v8h1",
  logo: "M2 3.5q6 1.5 12 0M3.5 7.5h9M5.2 4.3L4.8 13.5M10.8 4.3l.4 9.2",
};

function icon(name) {
  return svg(
    "svg.icon",
    { viewBox: "0 0 16 16", "aria-hidden": "true" },
    svg("path", { d: ICONS[name] }),
  );
}

const tooltip = html(".tooltip", { role: "status", hidden: "hidden" });

function showTooltip(x, y, content) {
  const GAP = 14;
  fill(tooltip, content).hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const left = x + width + 2 * GAP < innerWidth ? x + GAP : Math.max(x - width - GAP, 4);
  const top = y + height + 2 * GAP < innerHeight ? y + GAP : Math.max(y - height - GAP, 4);
  tooltip.style.translate = `${left}px ${top}px`;
}

function hideTooltip() {
  tooltip.hidden = true;
}

// The attributes that give an element a tooltip, which is built only when it is shown.
function tip(content) {
  return {
    onpointermove: (event) => showTooltip(event.clientX, event.clientY, content()),
    onpointerleave: hideTooltip,
  };
}

// The clipboard's own interface is missing on plain HTTP, which many CI servers speak.
async function copyText(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  const field = document.body.appendChild(html("textarea.unseen", text));
  field.select();
  document.execCommand("copy");
  field.remove();
}

function copyButton(name, label, text) {
  const button = html("button.icon-button", { title: label, "aria-label": label }, icon(name));
  button.addEventListener("click", async () => {
    await copyText(text());
    fill(button, icon("check"));
    setTimeout(() => fill(button, icon(name)), 1200);
  });
  return button;
}
