
// Each figure's numbers, as rows that start with a header.

const headed = axis => (axis.unit ? `${axis.label} [${axis.unit}]` : axis.label);
const along = (axis, place) => axis.start + place * (axis.end - axis.start);

function chartRows(chart) {
    const rows = chart.series.flatMap(series => {
        const name = series.residual ? "residual in standard deviations" : series.name;
        return series.x.map((x, i) => [name, x, series.y[i], series.error?.[i]]);
    });
    return [["series", headed(chart.x), headed(chart.y), "error"], ...rows];
}

function mapRows(map) {
    const rows = map.values.map((value, i) => [
        along(map.x, (Math.floor(i / map.rows) + 0.5) / map.columns),
        along(map.y, ((i % map.rows) + 0.5) / map.rows),
        value,
    ]);
    return [[map.x, map.y, map.colour].map(headed), ...rows];
}

function cornerRows({ axes, samples }) {
    const count = samples.length / axes.length;
    return [axes.map(headed), ...Array.from({ length: count }, (_, i) => samples.slice(i * axes.length, (i + 1) * axes.length))];
}

// The frame that is shown. The page holds places to a 65,000th of each axis.
function viewRows(cloud, view) {
    const coordinates = [view.x, view.y], rows = [];
    let next = cloud.frame * cloud.groups.reduce((sum, group) => sum + group.count, 0);
    cloud.groups.forEach((group, index) => {
        for (let i = 0; i < group.count; i++, next++) {
            const values = coordinates.map(c => along(cloud.coordinates[c].axis, cloud.places[c][next]));
            if ((view.only ?? index) === index && !values.some(Number.isNaN))
                rows.push([group.name, ...values.map(value => Number(value.toPrecision(7)))]);
        }
    });
    return [["group", ...coordinates.map(c => headed(cloud.coordinates[c].axis))], ...rows];
}

function asCsv(rows) {
    const cell = value => (typeof value === "string" ? `"${value.replaceAll('"', '""')}"` : (value ?? ""));
    return rows.map(row => row.map(cell).join(",") + "\n").join("");
}
