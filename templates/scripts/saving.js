// A chart as an SVG or PNG file, with the title and legend that the page keeps in HTML.

const MARGIN = 16;
const LINE = 20;
const FONT = "13px Arial, sans-serif";

function svgElement(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function placed(svg, x, y) {
  const copy = svg.cloneNode(true);
  copy.removeAttribute("style");
  return svgElement("g", { transform: `translate(${x},${y})` }, copy);
}

/** The chart in its light colours, on white. */
function picture(figure) {
  const ruler = element("canvas").getContext("2d");
  const measure = (text, font) => Object.assign(ruler, { font }).measureText(text).width;
  const words = (text, x, y, font) => svgElement("text", { x, y, style: `font: ${font}` }, text);
  const plot = figure.querySelector(".plot svg");
  const title = figure.querySelector("figcaption b").textContent;
  const keys = all(".key", figure).map((key) => ({ swatch: key.querySelector("svg"), text: key.textContent.trim() }));
  const widths = keys.map((key) => measure(key.text, FONT) + 40);
  const inner = Math.ceil(Math.max(plot.viewBox.baseVal.width, measure(title, `bold ${FONT}`), ...widths));

  const parts = [words(title, MARGIN, MARGIN + 10, `bold ${FONT}`), placed(plot, MARGIN, MARGIN + LINE)];
  let x = 0;
  let y = MARGIN + LINE + plot.viewBox.baseVal.height + 4;
  keys.forEach((key, place) => {
    if (x + widths[place] > inner) [x, y] = [0, y + LINE];
    parts.push(placed(key.swatch, MARGIN + x, y), words(key.text, MARGIN + x + 24, y + 11, FONT));
    x += widths[place];
  });
  const size = { width: inner + 2 * MARGIN, height: y + (keys.length ? LINE : 0) + MARGIN };
  const svg = svgElement("svg", size, svgElement("rect", { ...size, fill: "white" }), ...parts);
  return { ...size, markup: new XMLSerializer().serializeToString(svg) };
}

async function asPng({ markup, width, height }) {
  const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(markup)}` });
  await image.decode();
  const canvas = element("canvas", { width: 3 * width, height: 3 * height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

async function saveChart(figure, format) {
  const drawn = picture(figure);
  const file = format === "png" ? await asPng(drawn) : new Blob([drawn.markup], { type: "image/svg+xml" });
  const words = figure.querySelector("figcaption b").textContent.toLowerCase().match(/[\p{L}\p{N}]+/gu);
  const link = element("a", { href: URL.createObjectURL(file), download: `${words.slice(0, 12).join("-")}.${format}` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
