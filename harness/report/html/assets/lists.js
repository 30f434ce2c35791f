// Lists that filter and sort all their items, and draw only a page of them.

/** `show` is given the items that are chosen, whenever those change. Returns the controls. */
function chooser({ items, name, textOf, pageSize, show }) {
  const counts = new Map();
  for (const { verdict } of items) if (verdict) counts.set(verdict, (counts.get(verdict) ?? 0) + 1);
  const verdicts = [...counts.keys()].sort((left, right) => rankOf(left) - rankOf(right));
  const search = el("input", { type: "search", placeholder: "Filter by name", "aria-label": `Filter ${name}`, input: restart });
  const choice = el("select", { "aria-label": `Verdict of ${name}`, change: restart },
    el("option", { value: "" }, "Any verdict"),
    verdicts.map((verdict) => el("option", { value: verdict }, `${verdict} (${counts.get(verdict)})`)));
  const status = el("span.quiet", { role: "status" });
  const more = el("button", { click: () => extend(shown) }, "Show more");
  let matches = [];
  let shown = 0;

  function extend(count) {
    const added = matches.slice(shown, shown + count);
    show(added, shown === 0);
    shown += added.length;
    more.hidden = shown === matches.length;
    const total = matches.length.toLocaleString("en");
    status.textContent = shown === 0 ? "Nothing matches" : `${shown} of ${total} shown`;
  }
  function restart() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    matches = items.filter((item) => (!choice.value || item.verdict === choice.value) &&
      words.every((word) => textOf(item).toLowerCase().includes(word)));
    shown = 0;
    extend(pageSize);
  }
  restart();
  const top = el("div.tools", search, verdicts.length > 1 && choice, status);
  return { top, bottom: el("div.tools", more), restart };
}

function gallery({ items, name, textOf, pageSize, cardOf, isWide = false }) {
  const cards = el(isWide ? "div.gallery.wide" : "div.gallery");
  const show = (added, isFirst) => cards[isFirst ? "replaceChildren" : "append"](...added.map(cardOf));
  const { top, bottom } = chooser({ items, name, textOf, pageSize, show });
  return [items.length > pageSize && top, cards, bottom];
}

const cellName = (name, column) => (column.isNumber ? `${name}.number` : name);

/** A column has a `title` and a `cell`. */
function plainTable(columns, items) {
  return el("table",
    el("thead", el("tr", columns.map((column) => el(cellName("th", column), column.title)))),
    el("tbody", items.map((item) => el("tr", columns.map((column) => el(cellName("td", column), column.cell(item)))))));
}

const byName = new Intl.Collator("en", { numeric: true }).compare;

/** What has no key comes last in either direction. */
function sortBy(items, key, direction) {
  items.sort((first, second) => {
    const [left, right] = [key(first) ?? null, key(second) ?? null];
    if (left === null || right === null) return (left === null) - (right === null);
    return direction * (typeof left === "string" ? byName(left, right) : left - right);
  });
}

/** As `plainTable`, but a column with a `key` sorts by it, and a row opens to show `detailOf` its item. */
function table({ items, name, textOf, columns, detailOf }) {
  const sorted = [...items];
  const body = el("tbody");

  function rowOf(item) {
    const button = el("button.open", { "aria-expanded": false }, columns[0].cell(item));
    const row = el("tr.row", el("td", button), columns.slice(1).map((column) => el(cellName("td", column), column.cell(item))));
    let detail = null;
    row.addEventListener("click", ({ target }) => {
      if (target.closest("a")) return;
      if (detail) detail.hidden = !detail.hidden;
      else row.after((detail = el("tr", el("td.body", { colspan: columns.length }, detailOf(item)))));
      button.setAttribute("aria-expanded", !detail.hidden);
    });
    return row;
  }
  const show = (added, isFirst) => body[isFirst ? "replaceChildren" : "append"](...added.map(rowOf));
  const { top, bottom, restart } = chooser({ items: sorted, name, textOf, pageSize: 25, show });

  const headers = columns.map((column, index) => {
    const click = () => {
      const before = headers[index].getAttribute("aria-sort");
      const isDescending = before ? before === "ascending" : column.isNumber;
      headers.forEach((header) => header.removeAttribute("aria-sort"));
      headers[index].setAttribute("aria-sort", isDescending ? "descending" : "ascending");
      sortBy(sorted, column.key, isDescending ? -1 : 1);
      restart();
    };
    return el(cellName("th", column), column.key ? el("button", { click }, column.title) : column.title);
  });
  return [top, el("div.sheet.scroll", el("table", { "aria-label": name }, el("thead", el("tr", headers)), body)), bottom];
}

const textColumn = (title, text) => ({ title, cell: text, key: text });
const verdictColumn = { title: "Verdict", cell: (item) => badge(item.verdict), key: (item) => rankOf(item.verdict) };

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) {
    const name = key(item);
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name).push(item);
  }
  return groups;
}
