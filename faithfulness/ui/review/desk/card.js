import { h } from "./dom.js";
import { onEnter, OTHER_TAG_KEYS } from "./keyboard.js";

export function drawCard(desk, row) {
  const { feedback, details, warning, tags } = row.card;
  const state = row.state !== "open" && h("span", { className: "pill info" }, desk.data.words[row.state]);
  return [
    h("p", { className: "feedback", tabIndex: 0, "data-id": row.id }, feedback),
    (details || state) && h("p", { className: "line quiet" }, state, details),
    warning && h("p", { className: "note warning" }, warning),
    h("ul", {}, tags.map((tag, index) => drawTag(desk, row, tag, index))),
    h("div", { className: "line" }, drawOthers(desk, row), drawTagFinder(desk, row)),
  ];
}

export function drawEnding(desk) {
  const { words } = desk.data;
  const skipped = desk.ending && desk.trail.ids((row) => row.skipped).length;
  return [
    h("p", { className: "feedback ending" }, desk.ending || words.loading),
    skipped && desk.button(words.unskip, null, () => desk.unskip()),
  ];
}

/** Tags that the tagger did not give: the judge's suggestions, and any that have been added. */
export function drawOthers(desk, row) {
  const { words, tags } = desk.data;
  const { offered, draft } = row;
  const chips = [...new Set([...offered, ...draft.added])]
    .filter((id) => id in tags)
    .map((id) => {
      const on = draft.added.includes(id);
      const key = OTHER_TAG_KEYS[offered.indexOf(id)];
      const properties = { className: on ? "yes" : "", "aria-pressed": on };
      return desk.button(`${on ? "✓" : "+"} ${tags[id]}`, key, () => desk.toggle(id), properties);
    });
  const lead = row.rejected.length ? words.shouldHaveBeen : offered.length && words.missed;
  return h("div", { className: "others" }, lead && h("span", { className: "quiet" }, lead), chips);
}

function drawTag(desk, row, tag, index) {
  const { words } = desk.data;
  const verdict = row.verdict(tag) ?? "undecided";
  const flipper = desk.button(words[verdict], index < 9 && `${index + 1}`, () => desk.flip(tag), {
    className: `verdict ${verdict}`,
    "aria-label": `${tag.name}: ${words[verdict]}`,
  });
  const name = h(
    "p",
    { className: "name" },
    h("strong", {}, tag.name),
    row.overridden.includes(tag) && h("span", { className: "pill info" }, words.override),
    tag.notes.map((note) => h("span", { className: "pill warning" }, note)),
    // Beside the judge's reason it is cut to a line until clicked, so that a row of three tags fits a laptop.
    h("span", { className: tag.judge ? "quiet cut" : "quiet", title: tag.statement, tabIndex: 0 }, tag.statement),
  );
  const judge = h("span", { className: "quiet" }, `${words.judge} ${words[tag.judge] ?? ""} `);
  const said = [
    (tag.judge || tag.judgeSays) && h("p", { className: "says" }, judge, tag.judgeSays),
    ...tag.people.map((review) => h("p", { className: "quiet" }, review)),
  ];
  return h("li", {}, flipper, h("div", {}, name, said, drawReason(desk, row, tag)));
}

function drawReason(desk, row, tag) {
  const { words } = desk.data;
  const field = h("input", {
    value: row.reason(tag),
    hidden: !row.reason(tag) && row.verdict(tag) === tag.verdict,
    placeholder: words.why,
    maxLength: 1000,
    "aria-label": `${words.reason}: ${tag.name}`,
    "data-focus": `reason-${tag.id}`,
    oninput: () => row.explain(tag, field.value),
    onkeydown: onEnter(() => desk.focus()),
  });
  return field;
}

function drawTagFinder(desk, row) {
  const { words } = desk.data;
  const list = h("datalist", { id: "tags" });
  const choices = () =>
    Object.entries(desk.data.tags).filter(([id]) => !(id in row.draft.verdicts || row.draft.added.includes(+id)));
  const add = (event) => {
    const typed = field.value.trim().toLowerCase();
    if (!typed) return desk.focus();
    const partly = choices().filter(([, name]) => name.toLowerCase().includes(typed));
    const match = partly.length === 1 ? partly[0] : partly.find(([, name]) => name.toLowerCase() === typed);
    if (!match) return desk.say("ignoredUnknown");
    desk.focus();
    desk.act(event, () => desk.toggle(+match[0]));
  };
  const field = h("input", {
    list: list.id,
    placeholder: words.addTag,
    "aria-label": words.addTag,
    "data-focus": "finder",
    onfocus: () => list.replaceChildren(...choices().map(([, value]) => h("option", { value }))),
    onkeydown: onEnter(add),
    // Picked from the list, and not typed: a typed name may be the start of a longer one.
    oninput: (event) => [undefined, "insertReplacementText"].includes(event.inputType) && add(event),
  });
  return h("label", { className: "finder" }, h("kbd", {}, "F"), field, list);
}
