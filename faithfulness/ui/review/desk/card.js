import { fill, h } from "./dom.js";
import { onEnter, OTHER_TAG_KEYS } from "./keyboard.js";

export function drawCard(desk, row) {
  const { feedback, details, warning, tags, untagged } = row.card;
  const state = row.state !== "open" && h("span", { className: "pill info" }, desk.data.words[row.state]);
  return [
    h("p", { className: "feedback", tabIndex: 0, "data-id": row.id }, feedback),
    (details || state) && h("p", { className: "line quiet" }, state, details),
    warning && h("p", { className: "note warning" }, warning),
    untagged && h("p", { className: "untagged" }, desk.data.words.untagged),
    h("ul", {}, tags.map((tag, index) => drawTag(desk, row, tag, index))),
    h("div", { className: "line" }, drawOthers(desk, row), drawTagFinder(desk, row)),
    drawGeneralRules(desk),
  ];
}

export function drawEnding(desk) {
  const { words } = desk.data;
  const skipped = desk.ending && desk.trail.ids((row) => row.skipped).length;
  return [
    h("p", { className: "feedback ending" }, desk.ending || words.loading),
    desk.ending && desk.data.unsettled?.length && desk.button(words.reopen, null, () => desk.reopen()),
    skipped && desk.button(words.unskip, null, () => desk.unskip()),
  ];
}

/** Tags that the tagger did not give: suggestions, any that have been added, and for a complete review a short list whole. */
export function drawOthers(desk, row) {
  const { words, tags, shortList } = desk.data;
  const { offered } = desk;
  const { added, verdicts } = row.draft;
  const listed = row.card.complete ? Object.keys(shortList).map(Number) : [];
  const chips = [...new Set([...listed, ...offered, ...added])]
    .filter((id) => id in tags && !(id in verdicts))
    .map((id) => {
      const on = added.includes(id);
      return desk.button(`${on ? "✓" : "+"} ${tags[id]}`, OTHER_TAG_KEYS[offered.indexOf(id)], () => desk.toggle(id), {
        className: on ? "yes" : "",
        title: shortList[id] ?? "",
        "aria-pressed": on,
        "data-focus": `other-${id}`,
      });
    });
  const missing = row.card.complete ? words.anyMissing : offered.length && words.missed;
  const lead = row.rejected.length && !row.card.complete ? words.shouldHaveBeen : missing;
  return h("div", { className: "others" }, lead && h("span", { className: "quiet" }, lead), chips);
}

function drawTag(desk, row, tag, index) {
  const { words, rules, tagPage } = desk.data;
  const verdict = row.verdict(tag) ?? "undecided";
  const leaning = tag.lean && !row.saved && verdict === tag.judge;
  const flipper = desk.button(words[verdict], index < 9 && `${index + 1}`, () => desk.flip(tag), {
    className: `verdict ${leaning ? "undecided" : verdict}`,
    "aria-label": `${tag.name}: ${words[verdict]}`,
    "data-focus": `tag-${tag.id}`,
  });
  // It takes no focus, so that the keys still work on return.
  const link = { href: tagPage.replace("TAG_ID", tag.id), target: "_blank", tabIndex: -1, onmousedown: () => false };
  const name = h(
    "p",
    { className: "name" },
    h("a", link, h("strong", {}, tag.name)),
    row.overridden.includes(tag) && !tag.lean && h("span", { className: "pill info" }, words.override),
    [tag.lean, ...tag.notes].map((note) => note && h("span", { className: "pill warning" }, note)),
    tag.meaning && h("span", { className: "quiet" }, tag.meaning),
  );
  // The button already shows the judge's verdict, until it is flipped.
  const judge = [tag.judgeName, verdict !== tag.judge && !tag.lean && words[tag.judge]].filter(Boolean).join(" ");
  const asides = [tag.better && fill(words.better, { tag: tag.better }), ...tag.asides].filter(Boolean);
  const said = [
    ...(rules[tag.id] ?? []).map((rule) => drawSaying(words.rule, rule)),
    (tag.judge || tag.judgeSays) && drawSaying(judge, tag.judgeSays),
    ...[asides.join(" · "), ...tag.people].map((line) => line && h("p", { className: "quiet" }, line)),
  ];
  return h("li", {}, flipper, h("div", {}, name, said, drawReason(desk, row, tag)));
}

const drawSaying = (who, what) => h("p", { className: "says" }, who && h("span", { className: "quiet who" }, who), what);

function drawGeneralRules(desk) {
  const { words, rules } = desk.data;
  return rules[0] && h("div", { className: "general" }, drawSaying(words.generalRules, rules[0].join(" ")));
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
    Object.entries(desk.data.tags)
      .filter(([id]) => !(id in row.draft.verdicts || row.draft.added.includes(+id)))
      .map(([id, name]) => ({ id: +id, names: [name, ...(desk.data.aliases[id] ?? [])] }));
  const fold = (text) => text.normalize("NFKC").trim().toLowerCase();
  const option = ({ names: [value, ...aliases] }) => h("option", { value, label: aliases.join(", ") });
  const add = (event) => {
    const typed = fold(field.value);
    if (!typed) return desk.focus();
    const partly = choices().filter(({ names }) => names.some((name) => fold(name).includes(typed)));
    const match = partly.length === 1 ? partly[0] : partly.find(({ names }) => names.map(fold).includes(typed));
    if (!match) return desk.say("ignoredUnknown");
    desk.focus();
    desk.act(event, () => desk.toggle(match.id));
  };
  const field = h("input", {
    list: list.id,
    placeholder: words.addTag,
    "aria-label": words.addTag,
    "data-focus": "finder",
    onfocus: () => list.replaceChildren(...choices().map(option)),
    onkeydown: onEnter(add),
    // Picked from the list, and not typed: a typed name may be the start of a longer one.
    oninput: (event) => [undefined, "insertReplacementText"].includes(event.inputType) && add(event),
  });
  return h("label", { className: "finder" }, h("kbd", {}, "F"), field, list);
}
