// The page's data, and the building blocks of every page. Users' text only ever becomes text
// nodes and attribute values, never markup.

const data = JSON.parse(document.getElementById("data").textContent);
const SVG = document.getElementById("definitions").namespaceURI;

/** The children as a flat list, without those that a condition left out. */
function present(children) {
  return children.flat(Infinity).filter((child) => child || child === 0);
}

/** "div.card.end" with optional attributes, where "onclick" and the like are listeners. */
function build(create, selector, children) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== null && value !== undefined) element.setAttribute(name, value);
  }
  for (const child of present(children)) element.append(child);
  return element;
}

function html(selector, ...children) {
  return build((tag) => document.createElement(tag), selector, children);
}

function svg(selector, ...children) {
  return build((tag) => document.createElementNS(SVG, tag), selector, children);
}

function refill(element, ...children) {
  element.replaceChildren();
  for (const child of present(children)) element.append(child);
}

function showPage(...children) {
  refill(document.querySelector("main"), children);
}

function pageHeader(kind, lede, ...rest) {
  const kicker = html("p.kicker", `stepwise · ${kind}`);
  return html("header", kicker, html("h1", document.title), html("p.lede", lede), rest);
}

function section(title, intro, ...children) {
  return html("section", html("h2", title), html("p.intro", intro), children);
}

function panel(title, intro, ...children) {
  return html("figure", html("h3", title), html("p.intro", intro), children);
}

function notice(text) {
  return html("p.notice", { role: "note" }, html("strong", "Warning: "), text);
}

/** Headline numbers, from [label, value] pairs. */
function figures(pairs) {
  const figure = ([label, value]) => html("div", html("dt", label), html("dd", value));
  return html("dl.figures", pairs.filter(Boolean).map(figure));
}

function table(headings, rows) {
  const head = html("tr", headings.map((heading) => html("th", { scope: "col" }, heading)));
  const body = rows.map((cells) => html("tr", cells.map((cell) => html("td", cell))));
  return html("div.scrolls", html("table", html("thead", head), html("tbody", body)));
}

/** Draws the first few items, and the rest on request or for printing. */
function firstOf(items, few, noun, draw) {
  const list = html("div", items.slice(0, few).map(draw));
  if (items.length <= few) return list;
  const showAll = () => {
    if (!more.isConnected) return;
    more.remove();
    for (const item of items.slice(few)) list.append(draw(item));
  };
  const label = `Show all ${counted(items.length, noun)}`;
  const more = html("div.controls", html("button.control", { onclick: showAll }, label));
  addEventListener("beforeprint", showAll);
  return html("div", list, more);
}
