// Vega-Lite takes over each pre-drawn chart as it nears the screen.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const specOf = (figure) => JSON.parse(figure.querySelector("script").textContent);
const views = new WeakMap();

/** The live view of a chart. It is drawn apart and then swapped in, so the figure is never empty. */
function viewOf(figure) {
  if (!views.has(figure)) {
    const stage = element("div");
    // `ast` makes Vega interpret expressions, since the page's policy forbids `eval`.
    const options = { actions: false, ast: true, renderer: "svg", defaultStyle: false };
    const live = vegaEmbed(stage, specOf(figure), options).then(({ view }) => {
      stage.setAttribute("aria-hidden", "true"); // the plot around it has the text alternative
      figure.querySelector(".plot").replaceChildren(stage);
      figure.classList.add("live");
      return view;
    });
    views.set(figure, live);
  }
  return views.get(figure);
}

async function setSignals(figure, values) {
  const view = await viewOf(figure);
  for (const [name, value] of Object.entries(values)) view.signal(name, value);
  await view.runAsync();
}

/** Pointing at an entry of the legend highlights its series, and pressing it keeps it so. */
function activateLegend(figure) {
  const keys = all('.key:not([data-series="-1"])', figure);
  if (keys.length < 2) return;
  let kept = null;
  const focusOn = (button) => setSignals(figure, { focus: button ? Number(button.dataset.series) : -1 });
  for (const key of keys) {
    const button = element("button", { type: "button", className: "key" });
    button.dataset.series = key.dataset.series;
    button.setAttribute("aria-pressed", "false");
    button.append(...key.childNodes);
    key.replaceWith(button);
    button.addEventListener("pointerenter", () => focusOn(button));
    button.addEventListener("pointerleave", () => focusOn(kept));
    button.addEventListener("click", () => {
      kept?.setAttribute("aria-pressed", "false");
      kept = kept === button ? null : button;
      kept?.setAttribute("aria-pressed", "true");
      focusOn(kept);
    });
  }
}

function activateCharts() {
  const nearing = new IntersectionObserver(
    (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => viewOf(entry.target)),
    { rootMargin: "200px" },
  );
  for (const figure of all("figure.chart")) {
    activateLegend(figure);
    nearing.observe(figure);
  }
}
