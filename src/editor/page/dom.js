// Making elements. Users' text only ever becomes text nodes and attribute values, never markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * "button.main" with attributes, where "onclick" and the like are listeners, and "style" holds CSS
 * properties.
 * @param {string} selector
 * @param {Record<string, any>} attributes
 * @param {Child[]} children
 */
export function html(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  const { style = {}, ...others } = attributes;
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
  for (const [name, value] of Object.entries(others)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false) element.setAttribute(name, value);
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {new () => T} [_type] for the type checker
 */
export function find(selector, _type) {
  return /** @type {T} */ (document.querySelector(selector));
}

/**
 * Replaces the children. The focus stays with the control that has the same "data-key".
 * @param {Element} element
 * @param {Child[]} children
 */
export function refill(element, children) {
  const focused = element.contains(document.activeElement) ? document.activeElement : null;
  const key = focused?.getAttribute("data-key");
  element.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
  for (const each of key ? element.querySelectorAll("[data-key]") : []) {
    if (each instanceof HTMLElement && each.dataset.key === key)
      each.focus({ preventScroll: true });
  }
}

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Refills only when what the children show has changed, so that a click or an open menu is not
 * lost to news from the server.
 * @param {Element} element
 * @param {unknown} shown
 * @param {() => Child[]} children
 */
export function redraw(element, shown, children) {
  const text = JSON.stringify(shown);
  if (drawnFrom.get(element) === text) return;
  drawnFrom.set(element, text);
  refill(element, children());
}

/**
 * @param {HTMLSelectElement} select
 * @param {[string | number, string][]} options values and their texts
 */
export function offer(select, options) {
  redraw(select, options, () => options.map(([value, text]) => html("option", { value }, text)));
}

/** A change this soon after a key comes from that key, and not from the list's open menu. */
const KEY_MILLISECONDS = 150;

/**
 * For a list whose choice is a command. The arrow keys change a list at each press, so with them
 * only Enter chooses.
 * @param {HTMLSelectElement} select
 * @param {(value: string) => void} choose
 */
export function onChoice(select, choose) {
  let [keyAt, pending] = [-Infinity, false];
  select.addEventListener("keydown", (event) => {
    keyAt = event.key === "Enter" ? -Infinity : event.timeStamp;
    if (event.key === "Enter" && pending) choose(select.value);
  });
  select.addEventListener("change", (event) => {
    pending = event.timeStamp - keyAt < KEY_MILLISECONDS;
    if (!pending) choose(select.value);
  });
  select.addEventListener("blur", () => (pending = false));
}
