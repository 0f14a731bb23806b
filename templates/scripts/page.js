// Brings the page to life. Everything that it adds is an extra: the page is complete without it.

function addTools(figure, tools) {
  const caption = figure.querySelector("figcaption");
  const bar = element("span", { className: "tools" });
  for (const [text, purpose, act] of tools) {
    const button = element("button", { type: "button", textContent: text, title: purpose });
    button.setAttribute("aria-label", `${purpose}: ${caption.textContent}`);
    button.addEventListener("click", () => act(button));
    bar.append(button);
  }
  caption.append(bar);
}

function activateTools() {
  for (const figure of all("figure.chart")) {
    addTools(figure, ["SVG", "PNG"].map((name) => [name, `Save as ${name}`, () => saveChart(figure, name.toLowerCase())]));
  }
  for (const figure of all("figure.table")) {
    const copy = (button) => {
      button.textContent = copyTable(figure) ? "Copied" : "Not copied";
      setTimeout(() => (button.textContent = "Copy"), 2000);
    };
    addTools(figure, [["Copy", "Copy for a spreadsheet", copy]]);
  }
}

function activateConfusion() {
  for (const choices of all(".matrix .choices")) {
    const matrices = all("figure.chart", choices.closest("section"));
    choices.addEventListener("input", ({ target }) => matrices.forEach((one) => setSignals(one, { shown: target.value })));
  }
  for (const picker of all(".worked select")) {
    const cases = all(".case", picker.closest(".worked"));
    picker.addEventListener("input", () => cases.forEach((one, place) => (one.hidden = place !== picker.selectedIndex)));
  }
  all(".choices").forEach((choices) => (choices.hidden = false));
}

/** The contents list marks the section being read. */
function activateContents() {
  const links = all("nav a");
  const sections = all("main > section");
  const mark = () => {
    const passed = sections.filter((section) => section.getBoundingClientRect().top < innerHeight / 3);
    const top = passed.at(-1)?.offsetTop;
    links.forEach((link, place) => (link.ariaCurrent = sections[place]?.offsetTop === top ? "location" : null));
  };
  addEventListener("scroll", mark, { passive: true });
  mark();
  // In a notebook the page is a frame without an address, and a link would load the notebook into it.
  if (location.protocol !== "about:") return;
  links.forEach((link, place) =>
    link.addEventListener("click", (event) => {
      event.preventDefault();
      sections[place].scrollIntoView();
    }),
  );
}

all(".explorer").forEach(activateExplorer);
activateCharts();
activateTools();
activateConfusion();
activateContents();
