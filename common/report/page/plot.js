// Axes, scales and colours on a canvas. Lengths are CSS pixels, so text is as large on a phone as on a desk.

const FONT = "12px system-ui, sans-serif";
const MARGIN = { top: 8, right: 14, bottom: 40, label: 24 };
const PALETTE_SIZE = 7, NAMED_COLOURS = { 0: "ink", 1000: "faint" }; // as in report.h

const themed = name => getComputedStyle(document.documentElement).getPropertyValue("--" + name).trim();
const colourName = index => NAMED_COLOURS[index] ?? "colour-" + (((index - 1) % PALETTE_SIZE) + 1);
const axisTitle = axis => (axis.unit ? `${axis.label} (${axis.unit})` : axis.label);
const clamp = (value, least, most) => Math.min(most, Math.max(least, value));

// Sizes the canvas for the screen's pixels, which also clears it.
function openCanvas(canvas, height) {
    const ratio = window.devicePixelRatio || 1;
    canvas.style.height = Math.round(height) + "px";
    canvas.width = Math.round(canvas.clientWidth * ratio);
    canvas.height = Math.round(Math.round(height) * ratio);
    const pen = canvas.getContext("2d");
    pen.scale(ratio, ratio);
    pen.font = FONT;
    return pen;
}

// The axis with its own ends if it has them, or else with ends that hold the values and a margin round them.
function fitted(axis, values, margin) {
    if (axis.start !== null && axis.end !== null && axis.start !== axis.end) return axis;
    let least = Infinity, most = -Infinity;
    for (const value of values.filter(Number.isFinite)) {
        least = Math.min(least, value);
        most = Math.max(most, value);
    }
    if (least > most) [least, most] = [0, 1];
    const flat = most - least <= 1e-11 * Math.abs(most);
    const pad = flat ? 0.1 * Math.abs(most) || 1 : margin * (most - least);
    return { ...axis, start: least === 0 && !flat ? 0 : least - pad, end: most + pad };
}

// About `wanted` round values along the axis, each with just enough digits to tell it from the next.
function ticksOf(axis, wanted) {
    const least = Math.min(axis.start, axis.end), most = Math.max(axis.start, axis.end);
    const rough = (most - least) / Math.max(wanted, 3), power = Math.floor(Math.log10(rough));
    if (!Number.isFinite(power)) return [];
    const angles = axis.unit === "deg" && rough > 20 ? [30, 60, 90] : [];
    const step = [...angles, ...[1, 2, 5, 10].map(k => k * 10 ** power)].find(size => size >= 0.8 * rough);
    const last = Math.floor(Math.log10(step) + 1e-9), largest = Math.max(-least, most);
    const plain = largest < 1e6 && largest >= 1e-3;
    const ticks = [];
    for (let k = Math.ceil(least / step - 1e-9); k <= most / step + 1e-9 && ticks.length < 50; k++) {
        const value = k * step;
        const text = plain ? value.toFixed(clamp(-last, 0, 20)) : Number(value.toPrecision(12)).toExponential();
        ticks.push({ value, text: k === 0 ? "0" : text.replace("e+", "e").replaceAll("-", "−") });
    }
    return ticks.length < 2 && wanted < 6 ? ticksOf(axis, 6) : ticks;
}

function widestOf(pen, ticks) {
    pen.font = FONT;
    return Math.max(0, ...ticks.map(tick => pen.measureText(tick.text).width));
}

// The room that a vertical axis's numbers and title need.
const leftMargin = (pen, axis, height) => MARGIN.label + 5 + Math.max(widestOf(pen, ticksOf(axis, height / 50)), 24);

function write(pen, text, x, y, align, baseline, widest) {
    pen.textAlign = align;
    pen.textBaseline = baseline;
    pen.fillText(text, x, y, widest);
}

function segment(pen, x1, y1, x2, y2) {
    pen.beginPath();
    pen.moveTo(x1, y1);
    pen.lineTo(x2, y2);
    pen.stroke();
}

function cross(pen, x, y, size) {
    segment(pen, x - size, y, x + size, y);
    segment(pen, x, y - size, x, y + size);
}

// A rectangle of the canvas with two axes.
class Frame {
    constructor(pen, box, xAxis, yAxis) {
        Object.assign(this, box, { pen, xAxis, yAxis });
        this.right = this.left + this.width;
        this.bottom = this.top + this.height;
    }

    x(value) {
        return this.left + ((value - this.xAxis.start) / (this.xAxis.end - this.xAxis.start)) * this.width;
    }

    y(value) {
        return this.bottom - ((value - this.yAxis.start) / (this.yAxis.end - this.yAxis.start)) * this.height;
    }

    xTicks() {
        const room = Math.max(64, 2 * widestOf(this.pen, ticksOf(this.xAxis, this.width / 64)));
        return ticksOf(this.xAxis, this.width / room);
    }

    drawXAxis(labelled) {
        const pen = this.pen;
        pen.lineWidth = 1;
        pen.strokeStyle = themed("rule");
        pen.fillStyle = themed("soft");
        for (const { value, text } of this.xTicks()) {
            const x = Math.round(this.x(value)) + 0.5;
            segment(pen, x, this.top, x, this.bottom + (labelled ? 4 : 0));
            const furthest = pen.canvas.clientWidth - pen.measureText(text).width / 2;
            if (labelled) write(pen, text, Math.min(x, furthest), this.bottom + 6, "center", "top");
        }
        pen.fillStyle = themed("ink");
        if (labelled)
            write(pen, axisTitle(this.xAxis), this.left + this.width / 2, this.bottom + 23, "center", "top", this.width);
    }

    drawYAxis() {
        const pen = this.pen, ticks = ticksOf(this.yAxis, this.height / 50);
        pen.lineWidth = 1;
        pen.strokeStyle = themed("rule");
        pen.fillStyle = themed("soft");
        for (const { value, text } of ticks) {
            const y = Math.round(this.y(value)) + 0.5;
            segment(pen, this.left - 4, y, this.right, y);
            write(pen, text, this.left - 6, y, "right", "middle");
        }
        pen.save();
        pen.translate(this.titleAt ?? 3, this.top + this.height / 2);
        pen.rotate(-Math.PI / 2);
        pen.fillStyle = themed("ink");
        write(pen, axisTitle(this.yAxis), 0, 0, "center", "top", this.height + 16);
        pen.restore();
    }

    // Draws the axes, then whatever `content` draws, kept inside them.
    draw(content, labelled = true) {
        const pen = this.pen;
        this.drawXAxis(labelled);
        this.drawYAxis();
        pen.save();
        pen.beginPath();
        pen.rect(this.left, this.top, this.width, this.height);
        pen.clip();
        content();
        pen.restore();
        pen.strokeStyle = themed("faint");
        pen.strokeRect(this.left, this.top, this.width, this.height);
    }

    // A line through the points, broken where one is missing.
    trace(xs, ys) {
        let joined = false;
        this.pen.beginPath();
        xs.forEach((x, i) => {
            const present = x !== null && ys[i] !== null;
            if (present) this.pen[joined ? "lineTo" : "moveTo"](this.x(x), this.y(ys[i]));
            joined = present;
        });
        this.pen.stroke();
    }
}

const RAMPS = {
    rising: [[20, 16, 60], [52, 70, 140], [34, 140, 145], [110, 200, 100], [250, 235, 80]],
    centred: [[20, 80, 160], [130, 180, 220], [246, 246, 246], [240, 160, 125], [170, 25, 40]],
};

// The colour at a place from 0 to 1 along a ramp.
function shade(ramp, place) {
    const along = clamp(place, 0, 1) * (ramp.length - 1), below = Math.min(Math.floor(along), ramp.length - 2);
    const mixed = ramp[below].map((low, c) => Math.round(low + (along - below) * (ramp[below + 1][c] - low)));
    return `rgb(${mixed.join(",")})`;
}
