/** Make an element. Text only ever becomes a text node, never HTML. */
export function h(name, properties, ...children) {
  const element = document.createElement(name);
  for (const [key, value] of Object.entries(properties)) {
    if (["role", "list"].includes(key) || key.includes("-")) element.setAttribute(key, value);
    else element[key] = value;
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

export const fill = (template, values) => template.replace(/\{(\w+)\}/g, (_, name) => values[name]);

export const afterPaint = (then) => requestAnimationFrame(() => setTimeout(then));
