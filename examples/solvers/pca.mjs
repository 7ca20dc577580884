// Principal components by one-sided Jacobi rotations, as a program that symcheck can test:
//
//     symcheck solver --command "node pca.mjs" --kind pca --truncated
//
// To test a solver of your own, keep the loop at the end and replace pca().
import { createInterface } from "node:readline";

const dot = (x, y) => x.reduce((sum, entry, i) => sum + entry * y[i], 0);

function centred(column) {
  const mean = column.reduce((sum, entry) => sum + entry, 0) / column.length;
  return column.map((entry) => entry - mean);
}

function rotate(x, y, c, s) {
  for (let i = 0; i < x.length; i++) {
    const first = x[i];
    x[i] = c * first - s * y[i];
    y[i] = s * first + c * y[i];
  }
}

// Takes the table's columns, and gives each component with its variance, the largest first.
function pca(columns) {
  if (!columns.every((column) => column.every(Number.isFinite))) throw new Error("an entry is not finite");
  const scores = columns.map(centred);
  const axes = columns.map((_, j) => Float64Array.from(columns, (_, i) => (i === j ? 1 : 0)));
  const negligible = Number.EPSILON * scores.reduce((sum, column) => sum + dot(column, column), 0);
  for (let sweep = 0, rotated = true; rotated; sweep++) {
    if (sweep === 100) throw new Error("the sweeps did not converge");
    rotated = false;
    for (let p = 0; p < scores.length; p++) {
      for (let q = p + 1; q < scores.length; q++) {
        const off = dot(scores[p], scores[q]);
        if (Math.abs(off) <= negligible) continue;
        const gap = dot(scores[q], scores[q]) - dot(scores[p], scores[p]);
        const t = (2 * off) / (gap + (gap < 0 ? -1 : 1) * Math.hypot(gap, 2 * off));
        const c = 1 / Math.hypot(1, t);
        rotate(scores[p], scores[q], c, t * c);
        rotate(axes[p], axes[q], c, t * c);
        rotated = true;
      }
    }
  }
  return scores
    .map((column, j) => ({ variance: dot(column, column) / (column.length - 1), axis: axes[j] }))
    .sort((a, b) => b.variance - a.variance);
}

for await (const line of createInterface({ input: process.stdin })) {
  const [rows, width, k, seed, ...entries] = line.split(" ").map(Number);
  const column = (j) => Float64Array.from({ length: rows }, (_, i) => entries[i * width + j]);
  try {
    const components = pca(Array.from({ length: width }, (_, j) => column(j))).slice(0, k);
    const variances = components.map(({ variance }) => variance);
    console.log(["ok", ...variances, ...components.flatMap(({ axis }) => [...axis])].join(" "));
  } catch (error) {
    console.log(`error ${error.message}`);
  }
}
