export const OTHER_TAG_KEYS = ["Q", "W", "E"];

const COMMANDS = { ENTER: "confirm", S: "skip", B: "back", Z: "undo", T: "explain", F: "findTag", A: "settle" };

/** Safari ends a composition before it sends the key that ended it, which then has only this code to show. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

export const onEnter = (work) => (event) => {
  if (event.key === "Enter" && !isComposing(event)) work(event);
};

export const isField = (element) =>
  Boolean(element?.matches?.("input:not([type=checkbox]), textarea, select, [contenteditable]"));

/** What a key press anywhere on the page asks of the desk, if it is meant for the desk at all. */
export function commandFor(event, desk) {
  const target = event.composedPath()[0];
  if (isComposing(event) || event.ctrlKey || event.metaKey || event.altKey) return null;
  if (isField(target) || target.closest?.("[role=dialog], [role=listbox], [role=menu]")) return null;
  const key = event.key.toUpperCase();
  // Enter presses whichever control was tabbed to, but only once if it is held. One that was clicked has had its turn.
  if (key === "ENTER" && !event.repeat && !desk.clicked && target.matches?.("button, a, summary")) return null;
  if (/^[1-9]$/.test(key)) return () => desk.flip(desk.row?.card.tags[key - 1]);
  if (OTHER_TAG_KEYS.includes(key)) return () => desk.toggle(desk.offered[OTHER_TAG_KEYS.indexOf(key)]);
  return key in COMMANDS ? () => desk[COMMANDS[key]]() : null;
}
