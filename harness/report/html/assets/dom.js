// Elements are made here and nowhere else, and data only ever becomes text.

const pageData = JSON.parse(document.getElementById("data").textContent);

function fill(element, classes, content) {
  if (classes.length > 0) element.setAttribute("class", classes.join(" "));
  for (const item of content.flat(Infinity)) {
    if (item === null || item === undefined || item === false) continue;
    if (item instanceof Node || typeof item !== "object") {
      element.append(item);
      continue;
    }
    for (const [name, value] of Object.entries(item)) {
      if (typeof value === "function") element.addEventListener(name, value);
      // The page's policy forbids the attribute, but not its properties.
      else if (name === "style") Object.entries(value).forEach((each) => element.style.setProperty(...each));
      else element.setAttribute(name, value);
    }
  }
  return element;
}

/** `selector` is a name with any classes. Plain objects among `content` are attributes and handlers. */
function el(selector, ...content) {
  const [name, ...classes] = selector.split(".");
  return fill(document.createElement(name), classes, content);
}

function svg(selector, ...content) {
  const [name, ...classes] = selector.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", name), classes, content);
}

/** Worst first. */
const signs = {
  regressed: "▲", failed: "✕", missing: "✕", unconfirmed: "?", inconclusive: "?", accepted: "✓",
  improved: "▼", unchanged: "✓", measured: "✓", refuted: "✓", unjudged: "–",
};
const rankOf = (verdict) => Object.keys(signs).indexOf(verdict);

function badge(verdict) {
  const sign = el("span.sign", { "aria-hidden": true }, signs[verdict]);
  return el("span.badge", { "data-tone": verdict }, sign, " ", verdict);
}

function section(title, explanation, ...content) {
  return el("section", el("h2", title), el("p.quiet", explanation), content);
}

function addCopyButton(block) {
  const text = block.querySelector("pre");
  const copy = async ({ target }) => {
    getSelection().selectAllChildren(text);
    try {
      await navigator.clipboard.writeText(text.textContent);
      target.textContent = "Copied";
    } catch {
      // Pages served over plain http have no clipboard.
      target.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    }
  };
  const blur = ({ target }) => (target.textContent = "Copy");
  return fill(block, [], [el("button", { click: copy, blur }, "Copy")]);
}

const commandBlock = (command) => (command ? addCopyButton(el("div.command", el("pre", command))) : null);

function themeButton() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  const button = el("button", { id: "theme" });
  const label = () => (button.textContent = isDark() ? "Light" : "Dark");
  const withStorage = (use) => {
    try {
      return use(localStorage);
    } catch {
      return null; // A sandboxed page has none.
    }
  };
  const saved = withStorage((storage) => storage.getItem("irfarm-theme"));
  if (saved) root.dataset.theme = saved;
  button.addEventListener("click", () => {
    root.dataset.theme = isDark() ? "light" : "dark";
    withStorage((storage) => storage.setItem("irfarm-theme", root.dataset.theme));
    label();
  });
  system.addEventListener("change", label);
  label();
  return button;
}

/** Replaces each placeholder by the sections that `draw` makes of its data, and adds the controls. */
function drawPage(draw) {
  document.querySelectorAll(".command").forEach(addCopyButton);
  for (const place of document.querySelectorAll(".charts")) {
    const sections = draw(pageData[place.dataset.index], place.parentElement);
    place.replaceChildren(...sections.filter(Boolean));
  }
  // With several parts, their sections would repeat.
  const headings = document.querySelectorAll(pageData.length > 1 ? "main > section > h2, .part h2" : "section > h2");
  const links = [...headings].map((heading, index) => {
    heading.id = `section-${index}`;
    return el("a", { href: `#${heading.id}` }, heading.textContent);
  });
  document.querySelector(".bar").append(el("nav", { "aria-label": "Sections" }, links), themeButton());
  document.body.dataset.drawn = "true";
}
