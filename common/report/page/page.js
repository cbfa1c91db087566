
// Builds the page from the report's blocks. Text only ever enters it as text nodes, never as markup.

const FRAME_MILLISECONDS = 110;
const main = document.querySelector("main");
const painters = [];

function add(parent, tag, properties = {}, text = "") {
    const element = Object.assign(document.createElement(tag), properties);
    if (text) element.append(text);
    parent.append(element);
    return element;
}

// Figures that follow one another share a grid. Returns a function that draws the figure again.
function addFigure(parent, title, draw, rows, { thirds = false, legend = [] } = {}) {
    const className = thirds ? "figures thirds" : "figures", last = parent.lastElementChild;
    const grid = last?.className === className ? last : add(parent, "div", { className });
    const figure = add(grid, "figure");
    const download = title.replace(/[^\p{L}\p{N}]+/gu, "-").toLowerCase() + ".csv";
    const link = add(add(figure, "figcaption", {}, title), "a", { href: "#", download }, "CSV");
    link.onclick = () => (link.href = URL.createObjectURL(new Blob([asCsv(rows())], { type: "text/csv" })));
    if (legend.length) addLegend(figure, legend);
    const canvas = add(figure, "canvas");
    canvas.setAttribute("role", "img");
    canvas.setAttribute("aria-label", title);
    const paint = () => canvas.clientWidth > 0 && draw(canvas);
    painters.push(paint);
    return paint;
}

function addSwatch(parent, name, style, colour) {
    add(parent, "i", { className: style }).style.background = `var(--${colour})`;
    parent.append(name);
}

function addLegend(figure, entries) {
    const legend = add(figure, "div", { className: "legend" });
    for (const { name, style, colour } of entries.filter(entry => entry.name))
        addSwatch(add(legend, "span"), name, style, colourName(colour));
}

function addPlayer(parent, cloud, repaint) {
    const last = cloud.times.length - 1, player = add(parent, "div", { className: "player" });
    const button = add(player, "button", { type: "button" }, "Play");
    const slider = add(player, "input", { type: "range", min: 0, max: last, value: last });
    const clock = add(player, "output");
    slider.setAttribute("aria-label", "Time");

    const decimals = clamp(2 - Math.floor(Math.log10(Math.abs(cloud.times[last]) || 1)), 0, 12);
    const show = frame => {
        slider.value = cloud.frame = frame;
        clock.textContent = `${Number(cloud.times[frame]).toFixed(decimals)} ${cloud.timeUnit}`;
        slider.setAttribute("aria-valuetext", clock.textContent);
        repaint();
    };
    let timer = null;
    const stop = () => {
        clearInterval(timer);
        timer = null;
        button.textContent = "Play";
    };
    button.onclick = () => {
        if (timer !== null) return stop();
        if (cloud.frame === last) show(0);
        button.textContent = "Pause";
        timer = setInterval(() => (cloud.frame < last ? show(cloud.frame + 1) : stop()), FRAME_MILLISECONDS);
    };
    slider.oninput = () => {
        stop();
        show(Number(slider.value));
    };
    show(last);
}

function addCloud(cloud) {
    const box = add(main, "div"), views = [], repaint = () => views.forEach(paint => paint());
    cloud.places = cloud.coordinates.map(coordinate => unpack(coordinate.packed));
    cloud.frame = 0;
    if (cloud.times?.length > 1) addPlayer(box, cloud, repaint);

    const legend = add(box, "div", { className: "legend" });
    for (const group of cloud.groups.filter(({ landmark, count }) => !landmark && count > 0)) {
        const label = add(legend, "label"), check = add(label, "input", { type: "checkbox", checked: true });
        addSwatch(label, group.name, "points", colourName(group.colour));
        check.onchange = () => {
            group.hidden = !check.checked;
            repaint();
        };
    }
    const thirds = cloud.views.length > 4;
    for (const view of cloud.views)
        views.push(addFigure(box, view.title, canvas => drawView(canvas, cloud, view), () => viewRows(cloud, view), { thirds }));
}

// Columns with nothing in them are left out.
function addTable({ headings, cells }) {
    const table = add(add(main, "div", { className: "table" }), "table"), width = headings.length;
    const shown = [...headings.keys()].filter(column => cells.some((cell, i) => cell && i % width === column));
    const addRow = (tag, texts) => {
        const row = add(table, "tr");
        shown.forEach(column => add(row, tag, {}, texts[column]));
    };
    addRow("th", headings);
    for (let first = 0; first < cells.length; first += width) addRow("td", cells.slice(first, first + width));
}

function addFacts({ rows }) {
    const list = add(main, "dl");
    for (const [label, text] of rows) {
        const row = add(list, "div");
        add(row, "dt", {}, label);
        add(row, "dd", {}, text);
    }
}

function addWarnings({ texts }) {
    if (!texts.length) return add(main, "p", {}, "There are no warnings.");
    const list = add(main, "ul", { className: "warnings" });
    for (const text of new Set(texts)) add(list, "li", {}, `Warning: ${text}`);
}

const builders = {
    section: ({ text }) => add(main, "h2", {}, text),
    note: ({ text }) => add(main, "p", {}, text),
    facts: addFacts,
    table: addTable,
    warnings: addWarnings,
    chart: chart =>
        addFigure(main, chart.title, canvas => drawChart(canvas, chart), () => chartRows(chart), { legend: chart.series }),
    corner: corner =>
        addFigure(add(main, "div", { className: "corner" }), corner.title, canvas => drawCorner(canvas, corner),
                  () => cornerRows(corner)),
    map: map => addFigure(main, map.title, canvas => drawMap(canvas, map), () => mapRows(map), { thirds: true }),
    cloud: addCloud,
};

const report = JSON.parse(document.getElementById("data").textContent);
document.title = report.title;
add(main, "h1", {}, report.title);
report.blocks.forEach(block => builders[block.kind](block));

// Drawing makes the page longer, which may bring a scroll bar and so make it narrower.
let paintedWidth = 0;
function paintAll() {
    for (let pass = 0; pass < 2 && (pass === 0 || main.clientWidth !== paintedWidth); pass++) {
        paintedWidth = main.clientWidth;
        painters.forEach(paint => paint());
    }
}
paintAll();
window.addEventListener("resize", () => main.clientWidth !== paintedWidth && paintAll());
window.matchMedia("(prefers-color-scheme: dark)").addEventListener("change", paintAll);
