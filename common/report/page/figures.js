
// Charts, maps, corner plots and views of clouds. Each draws itself afresh at whatever width its canvas has.

const STRIP_HEIGHT = 84, STRIP_GAP = 12, LARGEST_RESIDUAL = 12, PACKED_ABSENT = 0xffff;

// Half the distance from point i to its neighbour, which is how far its step reaches.
function halfStep(frame, xs, i) {
    const other = xs[i + 1] ?? xs[i - 1];
    return other === undefined ? frame.width / 4 : (frame.x(other) - frame.x(xs[i])) * (i + 1 < xs.length ? 0.5 : -0.5);
}

function drawSteps(frame, series) {
    const pen = frame.pen;
    series.y.forEach((y, i) => {
        if (y === null) return;
        const x = frame.x(series.x[i]), half = halfStep(frame, series.x, i), error = series.error?.[i];
        if (error) {
            pen.globalAlpha = 0.22;
            pen.fillRect(x - half, frame.y(y + error), 2 * half, frame.y(y - error) - frame.y(y + error));
            pen.globalAlpha = 1;
        }
        segment(pen, x - half, frame.y(y), x + half, frame.y(y));
        if (Number.isFinite(series.y[i + 1])) segment(pen, x + half, frame.y(y), x + half, frame.y(series.y[i + 1]));
    });
}

function drawPoints(frame, series) {
    const pen = frame.pen, radius = series.x.length > 200 ? 1.3 : 2.4;
    pen.lineWidth = 1;
    series.y.forEach((y, i) => {
        if (y === null) return;
        const x = frame.x(series.x[i]), error = series.error?.[i];
        if (error) segment(pen, x, frame.y(y - error), x, frame.y(y + error));
        pen.beginPath();
        if (series.residual && Math.abs(y) > frame.yAxis.end) { // an arrowhead says that it is off the scale
            const tip = y > 0 ? frame.top : frame.bottom, base = tip + 7 * Math.sign(y);
            [[x, tip], [x - 3.5, base], [x + 3.5, base]].forEach(corner => pen.lineTo(...corner));
        } else {
            pen.arc(x, frame.y(y), radius, 0, 2 * Math.PI);
        }
        pen.fill();
    });
}

function drawSeries(frame, series) {
    const styles = { steps: drawSteps, points: drawPoints, line: () => frame.trace(series.x, series.y) };
    frame.pen.strokeStyle = frame.pen.fillStyle = themed(colourName(series.colour));
    frame.pen.lineWidth = 1.7;
    frame.pen.lineJoin = "round";
    styles[series.style](frame, series);
}

const xsInUse = ({ x, y }) => x.filter((_, i) => y[i] !== null);
const errorBarEnds = ({ y, error }) =>
    y.flatMap((value, i) => (value === null ? [] : [value - (error?.[i] ?? 0), value + (error?.[i] ?? 0)]));

function drawChart(canvas, chart) {
    const main = chart.series.filter(series => !series.residual);
    const strip = chart.series.filter(series => series.residual);
    const height = clamp(0.46 * canvas.clientWidth, 190, 260), below = strip.length ? STRIP_GAP + STRIP_HEIGHT : 0;
    const pen = openCanvas(canvas, MARGIN.top + height + below + MARGIN.bottom);
    const xAxis = fitted(chart.x, chart.series.flatMap(xsInUse), 0.05);
    const yAxis = fitted(chart.y, main.flatMap(errorBarEnds), 0.06);
    const left = leftMargin(pen, yAxis, height), width = canvas.clientWidth - left - MARGIN.right;

    const frame = new Frame(pen, { left, top: MARGIN.top, width, height }, xAxis, yAxis);
    frame.draw(() => main.forEach(series => drawSeries(frame, series)), !strip.length);
    if (!strip.length) return;

    const largest = strip.flatMap(series => series.y).reduce((most, y) => Math.max(most, Math.abs(y)), 0);
    const reach = clamp(1.15 * largest, 3, LARGEST_RESIDUAL);
    const box = { left, top: frame.bottom + STRIP_GAP, width, height: STRIP_HEIGHT };
    const lower = new Frame(pen, box, xAxis, { label: "Residual", unit: "σ", start: -reach, end: reach });
    lower.draw(() => {
        pen.fillStyle = themed("faint");
        pen.globalAlpha = 0.3;
        pen.fillRect(left, lower.y(1), width, lower.y(-1) - lower.y(1));
        pen.globalAlpha = 1;
        strip.forEach(series => drawSeries(lower, series));
    });
}

function drawColourBar(pen, box, axis, ramp) {
    const bar = new Frame(pen, box, axis, axis);
    bar.drawXAxis(true);
    const gradient = pen.createLinearGradient(bar.left, 0, bar.right, 0);
    ramp.forEach((_, i) => gradient.addColorStop(i / (ramp.length - 1), shade(ramp, i / (ramp.length - 1))));
    pen.fillStyle = gradient;
    pen.fillRect(bar.left, bar.top, bar.width, bar.height);
}

function drawMap(canvas, map) {
    const height = clamp(0.6 * canvas.clientWidth, 190, 320), barHeight = 10, barGap = 6;
    const pen = openCanvas(canvas, MARGIN.top + height + 2 * MARGIN.bottom + barGap + barHeight);
    const ramp = map.centred ? RAMPS.centred : RAMPS.rising;
    const colours = fitted(map.colour, map.centred ? map.values.flatMap(value => [value, -value]) : map.values, 0);
    const xAxis = fitted(map.x, [map.x.start], 0), yAxis = fitted(map.y, [map.y.start], 0);
    const left = leftMargin(pen, yAxis, height), width = canvas.clientWidth - left - MARGIN.right;
    const frame = new Frame(pen, { left, top: MARGIN.top, width, height }, xAxis, yAxis);

    // Edges fall on whole pixels of the screen, or seams would show between the cells.
    const ratio = window.devicePixelRatio || 1, snap = length => Math.round(length * ratio) / ratio;
    const xAt = column => snap(left + (column / map.columns) * width);
    const yAt = row => snap(frame.bottom - (row / map.rows) * height);
    frame.draw(() => {
        map.values.forEach((value, i) => {
            if (value === null) return;
            const column = Math.floor(i / map.rows), row = i % map.rows;
            pen.fillStyle = shade(ramp, (value - colours.start) / (colours.end - colours.start));
            pen.fillRect(xAt(column), yAt(row + 1), xAt(column + 1) - xAt(column), yAt(row) - yAt(row + 1));
        });
        pen.strokeStyle = "#c00020";
        pen.lineWidth = 2;
        if (map.mark) cross(pen, frame.x(map.mark[0]), frame.y(map.mark[1]), 7);
    });
    drawColourBar(pen, { left, top: frame.bottom + MARGIN.bottom + barGap, width, height: barHeight }, colours, ramp);
}

const CORNER_BINS = 24, CORNER_GAP = 3, CORNER_MARGIN = 62;

function drawMarginal(frame, values) {
    const counts = new Array(CORNER_BINS).fill(0), width = frame.width / CORNER_BINS;
    values.forEach(value => counts[clamp(Math.floor((frame.x(value) - frame.left) / width), 0, CORNER_BINS - 1)]++);
    const scale = (0.92 * frame.height) / Math.max(...counts);
    counts.forEach((count, i) => frame.pen.fillRect(frame.left + i * width, frame.bottom, width, -scale * count));
}

// The title and numbers of a column of panels. Numbers are turned upright, since a panel may be as narrow as one.
function labelColumn(frame, bottom) {
    const pen = frame.pen;
    pen.fillStyle = themed("soft");
    for (const { value, text } of ticksOf(frame.xAxis, frame.width / 40)) {
        pen.save();
        pen.translate(frame.x(value), bottom + 4);
        pen.rotate(-Math.PI / 2);
        write(pen, text, 0, 0, "right", "middle", CORNER_MARGIN - 22);
        pen.restore();
    }
    pen.fillStyle = themed("ink");
    const middle = frame.left + frame.width / 2;
    write(pen, frame.xAxis.label, middle, bottom + CORNER_MARGIN - 16, "center", "top", frame.width);
    write(pen, frame.xAxis.unit, middle, bottom + CORNER_MARGIN - 2, "center", "top", frame.width);
}

function labelRow(frame) {
    const pen = frame.pen;
    pen.fillStyle = themed("soft");
    for (const { value, text } of ticksOf(frame.yAxis, frame.height / 40))
        write(pen, text, frame.left - 4, frame.y(value), "right", "middle", CORNER_MARGIN - 22);
    pen.save();
    pen.translate(1, frame.top + frame.height / 2);
    pen.rotate(-Math.PI / 2);
    pen.fillStyle = themed("ink");
    write(pen, frame.yAxis.label, 0, 0, "center", "top", frame.height);
    pen.restore();
}

function drawCorner(canvas, corner) {
    const count = corner.axes.length, step = Math.min((canvas.clientWidth - CORNER_MARGIN) / count, 220);
    const pen = openCanvas(canvas, count * step + CORNER_MARGIN + 14), side = step - CORNER_GAP;
    const columns = corner.axes.map((_, c) => corner.samples.filter((_, i) => i % count === c));
    const axes = corner.axes.map((axis, c) => fitted(axis, columns[c], 0.06));
    for (let row = 0; row < count; row++)
        for (let column = 0; column <= row; column++) {
            const box = { left: CORNER_MARGIN + column * step, top: 1 + row * step, width: side, height: side };
            const frame = new Frame(pen, box, axes[column], axes[row]);
            pen.fillStyle = themed(colourName(1));
            pen.globalAlpha = row === column ? 0.8 : side < 90 ? 0.15 : 0.35;
            if (row === column) drawMarginal(frame, columns[row]);
            else columns[column].forEach((x, i) => pen.fillRect(frame.x(x) - 0.8, frame.y(columns[row][i]) - 0.8, 1.6, 1.6));
            pen.globalAlpha = 1;
            pen.strokeStyle = themed("faint");
            pen.strokeRect(frame.left, frame.top, side, side);
            if (row === count - 1) labelColumn(frame, frame.bottom);
            if (column === 0 && row > 0) labelRow(frame);
        }
}

// Places along an axis, from 0 to 1, or NaN for points that are off it.
function unpack(packed) {
    const bytes = atob(packed);
    return Float32Array.from({ length: bytes.length / 2 }, (_, i) => {
        const place = (bytes.charCodeAt(2 * i) << 8) | bytes.charCodeAt(2 * i + 1);
        return place === PACKED_ABSENT ? NaN : place / (PACKED_ABSENT - 1);
    });
}

// Text with a rim of the page's colour, so that it can be read over points.
function drawLabel(frame, text, x, y, align) {
    const pen = frame.pen, width = pen.measureText(text).width;
    const start = clamp(x - { left: 0, center: 0.5, right: 1 }[align] * width, frame.left + 2, frame.right - width - 2);
    const middle = clamp(y, frame.top + 8, frame.bottom - 8);
    Object.assign(pen, { textAlign: "left", textBaseline: "middle", lineJoin: "round", lineWidth: 3 });
    pen.strokeStyle = themed("paper");
    pen.strokeText(text, start, middle);
    pen.fillText(text, start, middle);
}

// The more `points` the whole cloud has, the finer they are drawn, so that dense parts keep their structure.
function drawGroup(frame, group, xs, ys, index, points) {
    const pen = frame.pen, crowd = points / (frame.width * frame.height);
    const size = points < 50 ? 4 : crowd > 0.1 ? 1 : 1.7;
    pen.fillStyle = themed(colourName(group.colour));
    pen.globalAlpha = group.landmark ? 1 : clamp(0.4 / crowd, 0.25, 0.7);
    xs.forEach((place, i) => {
        const x = frame.left + place * frame.width, y = frame.bottom - ys[i] * frame.height;
        if (Number.isNaN(x + y)) return;
        if (!group.landmark) return pen.fillRect(x - size / 2, y - size / 2, size, size);
        const onRight = index % 2 === 1; // so that neighbours face apart
        drawLabel(frame, group.name, x + (onRight ? 7 : -7), y, onRight ? "left" : "right");
        pen.strokeStyle = pen.fillStyle;
        pen.lineWidth = 1.5;
        cross(pen, x, y, 4);
    });
    pen.globalAlpha = 1;
}

// `cloud.places` holds each coordinate unpacked, and `cloud.frame` is the frame to show.
function drawView(canvas, cloud, view) {
    const xAxis = cloud.coordinates[view.x].axis, yAxis = cloud.coordinates[view.y].axis;
    const margin = leftMargin(canvas.getContext("2d"), yAxis, 300), room = canvas.clientWidth - margin - MARGIN.right;
    const shape = view.toScale ? Math.abs((yAxis.end - yAxis.start) / (xAxis.end - xAxis.start)) : 0.5;
    const height = Math.min(shape * room, 480), width = height / shape, titleAt = 3 + (room - width) / 2;
    const pen = openCanvas(canvas, MARGIN.top + height + MARGIN.bottom);
    const frame = new Frame(pen, { left: margin + titleAt - 3, top: MARGIN.top, width, height, titleAt }, xAxis, yAxis);

    frame.draw(() => {
        pen.strokeStyle = themed("faint");
        view.guides.forEach(guide => frame.trace(guide.x, guide.y));
        const points = cloud.groups.reduce((sum, group) => sum + group.count, 0);
        let first = cloud.frame * points;
        cloud.groups.forEach((group, index) => {
            const [xs, ys] = [view.x, view.y].map(c => cloud.places[c].subarray(first, first + group.count));
            if (view.only === null ? !group.hidden : view.only === index)
                drawGroup(frame, group, xs, ys, index, points);
            first += group.count;
        });
        pen.fillStyle = themed("soft");
        for (const guide of view.guides.filter(({ label }) => label))
            drawLabel(frame, guide.label, frame.x(guide.x.at(-1)), frame.y(guide.y.at(-1)), "center");
    });
}
