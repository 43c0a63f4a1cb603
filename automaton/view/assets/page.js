const $ = (id) => document.getElementById(id);

async function unpack(base64) {
	const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
	return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const recording = await unpack($("recording").textContent);
const picture = $("stage").querySelector("svg");
const marks = [...picture.querySelectorAll(".marks path")];
const groundFills = marks.map((mark) => mark.getAttribute("fill"));
const labels = new Map([...picture.querySelectorAll("text[data-mark]")].map((text) => [text.dataset.mark - 1, text]));
const overlay = svg("g", { id: "overlay" });
picture.querySelector(".marks").after(overlay);

// What the reader has chosen. A step of null is the end: the answer itself.
const chosen = { start: recording.first, output: recording.output, step: null, target: null };
let timer = null;

const take = () => recording.outputs[chosen.output][recording.starts.indexOf(chosen.start)];
const nameOf = (node) => recording.nodes[node].name;
const markOf = (node) => recording.nodes[node].mark;
const shadeOf = (p) => recording.shades.findLast((shade) => p >= shade.from);
const decimal = (p) => (p === 0 || p >= 0.0001 ? p.toFixed(4) : p.toExponential(1));
const percent = (p) => (p > 1e-8 && p < 0.00005 ? "<0.01%" : `${(100 * p).toFixed(2)}%`);
const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

function chunks(numbers, size) {
	return Array.from({ length: numbers.length / size }, (_, i) => numbers.slice(i * size, (i + 1) * size));
}

function html(tag, className, ...children) {
	const element = Object.assign(document.createElement(tag), { className });
	element.append(...children);
	return element;
}

function svg(tag, attributes) {
	const element = document.createElementNS(picture.namespaceURI, tag);
	Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
	return element;
}

function stateBadge(state) {
	const badge = html("span", "state", state);
	badge.style.borderColor = recording.states[state];
	return badge;
}

// moment returns the shares, targets and walkers at the chosen step.
function moment() {
	if (chosen.step === null) return { ...take(), walkers: [] };
	const frame = take().frames[chosen.step];
	return {
		shares: frame.shares.map((share) => share / recording.quanta),
		targets: chunks(frame.targets, 2).map(([node, p]) => ({ node, p: p / recording.quanta })),
		walkers: chunks(frame.walkers, 3),
	};
}

function colourMarks({ targets }) {
	const chances = new Map();
	for (const { node, p } of targets) chances.set(markOf(node), (chances.get(markOf(node)) ?? 0) + p);
	const named = [chosen.start, chosen.target ?? targets[0]?.node ?? chosen.start].map(markOf);
	marks.forEach((mark, i) => {
		const shade = shadeOf(chances.get(i) ?? 0);
		mark.setAttribute("fill", shade?.fill ?? groundFills[i]);
		if (recording.form === "code") labels.get(i).setAttribute("class", shade ? `on-shade ${shade.dark ? "dark" : ""}` : "");
		else labels.get(i)?.classList.toggle("named", named.includes(i));
	});
}

function outline(node, className) {
	const mark = node === null ? undefined : marks[markOf(node)];
	return mark ? [svg("path", { d: mark.getAttribute("d"), class: className })] : [];
}

function walkerDisc([mark, state, size]) {
	const [cx, cy] = recording.marks[mark];
	return svg("circle", { cx, cy, r: 1 + (10 * size) / recording.largest, fill: recording.states[state] });
}

// walkLines joins a walk's marks, each move in the colour of the state that it leads to.
function walkLines(walk) {
	const steps = chunks(walk.steps, 3).map(([node, state]) => ({ at: recording.marks[markOf(node)], state }));
	return steps.slice(1).flatMap(({ at, state }, i) => {
		const from = steps[i].at;
		if (!from || !at || from === at) return [];
		const bend = [(from[0] + at[0]) / 2 - (at[1] - from[1]) / 6, (from[1] + at[1]) / 2 + (at[0] - from[0]) / 6];
		return svg("path", { d: `M${from}Q${bend} ${at}`, stroke: recording.states[state], class: "move" });
	});
}

function drawOverlay({ walkers }) {
	const walk = take().walks[chosen.target];
	const arcs = chosen.step === null ? take().arcs.map((attributes) => svg("path", attributes)) : [];
	overlay.replaceChildren(
		...(walk ? walkLines(walk) : arcs),
		...walkers.map(walkerDisc),
		...outline(chosen.start, "start"),
		...outline(chosen.target, "target"),
	);
}

function targetRow({ node, p, verdict }, _, [likeliest]) {
	const meter = html("i", "");
	meter.style.width = `${(100 * p) / (likeliest.p || 1)}%`;
	meter.style.background = (shadeOf(p) ?? recording.shades[0]).fill;
	const button = html("button", "", html("span", "name", nameOf(node)), html("span", `verdict ${verdict ?? ""}`, verdict ?? ""),
		html("span", "meter", meter), html("span", "chance", decimal(p)));
	Object.assign(button, { value: node, title: `${recording.nodes[node].id}: ${p}` });
	return html("li", "", button);
}

function omissions({ shares, targets, others }) {
	const total = (some) => some.reduce((sum, { p }) => sum + p, 0);
	const unlisted = Math.max(shares[0] - total(targets), 0);
	const undrawn = total(targets.filter(({ node }) => markOf(node) < 0));
	const stepping = chosen.step !== null;
	return [
		!stepping && shares[0] === 0 && "No walker from here finishes.",
		!stepping && others > 0 && `${unlisted < 0.00005 ? "<0.01%" : percent(unlisted)} finish at ${counted(others, "other node")}.`,
		stepping && unlisted > 0.001 && `${percent(unlisted)} finish at other nodes.`,
		undrawn > 0 && `${percent(undrawn)} finish at listed nodes that are not drawn.`,
		shares[3] > 0 && `${percent(shares[3])} were spread too thinly to follow, and count as unfinished.`,
		stepping && take().short && `The record ends at ${counted(take().frames.length - 1, "move")}; --from records more of a start.`,
	].filter(Boolean).join(" ");
}

function listTargets(now) {
	$("shares").querySelectorAll("dd").forEach((cell, i) => {
		cell.textContent = percent(now.shares[i]);
		$("split").children[i].style.width = `${100 * now.shares[i]}%`;
	});
	$("heading").textContent = chosen.step === null ? "Where it stops" : `Where it stops within ${counted(chosen.step, "move")}`;
	$("targets").replaceChildren(...now.targets.map(targetRow));
	$("omitted").textContent = omissions(now);
}

function walkSummary(walk) {
	if (chosen.target === null) return "Pick a target in the list or the graph.";
	const name = nameOf(chosen.target);
	if (walk) {
		const chance = walk.log10 > -300 ? decimal(10 ** walk.log10) : `1e${Math.round(walk.log10)}`;
		return `To ${name} in ${counted(walk.steps.length / 3 - 1, "move")}. An attempt is this very walk with chance ${chance}.`;
	}
	const listed = take().targets.find(({ node }) => node === chosen.target);
	if (listed ? listed.p === 0 : take().others === 0) return `No walker from here finishes at ${name}.`;
	return `The page has no room for a walk to ${name}; --from records more of a start.`;
}

function listWalk() {
	const walk = take().walks[chosen.target];
	$("walk-summary").textContent = walkSummary(walk);
	$("walk").replaceChildren(...chunks(walk?.steps ?? [], 3).map(([node, state, move]) =>
		html("li", "", stateBadge(state), nameOf(node), html("span", "move", ` · ${recording.moves[move]}`))));
	for (const button of $("targets").querySelectorAll("button")) button.ariaPressed = Number(button.value) === chosen.target;
}

// choose applies some choices. The list is kept if only the target changes, so it keeps the focus.
function choose(changes) {
	Object.assign(chosen, changes);
	const now = moment();
	const end = recording.stepLimit ? "at the limit" : "no limit";
	$("start").value = chosen.start;
	$("step").max = take().frames.length;
	$("step").value = chosen.step ?? take().frames.length;
	$("moves").value = $("step").ariaValueText = chosen.step === null ? end : counted(chosen.step, "move");
	$("states").style.visibility = chosen.step === null ? "hidden" : "";
	$("stage").classList.toggle("stepping", chosen.step !== null);
	colourMarks(now);
	drawOverlay(now);
	if (Object.keys(changes).join() !== "target") listTargets(now);
	listWalk();
}

function goToStep(step) {
	choose({ step: step < take().frames.length ? step : null });
}

function setPlaying(playing) {
	clearInterval(timer);
	timer = null;
	$("play").textContent = playing ? "Pause" : "Play";
	$("heading").ariaLive = playing ? "off" : "polite";
	if (!playing) return;
	goToStep(chosen.step ?? 0);
	timer = setInterval(() => {
		goToStep(chosen.step + 1);
		if (chosen.step === null) setPlaying(false);
	}, Math.max(Math.min(12000 / take().frames.length, 450), 80));
}

function restart(changes) {
	setPlaying(false);
	choose({ ...changes, step: null, target: null });
}

// pick takes the next of a mark's nodes as the start, or the likeliest of them as the target.
function pick(mark, asTarget) {
	const here = (node) => markOf(node) === mark;
	const starts = recording.starts.filter(here);
	if (asTarget || $("pick-target").checked || starts.length === 0) {
		const nodes = [...take().targets.map(({ node }) => node), ...starts, ...Object.keys(recording.nodes).map(Number)];
		choose({ target: nodes.find(here) });
	} else {
		restart({ start: starts[(starts.indexOf(chosen.start) + 1) % starts.length] });
	}
}

// nearest returns the mark that an arrow key leads to, which is rather far ahead than far aside.
function nearest(from, [dx, dy]) {
	const costs = recording.marks.map(([x, y]) => {
		const [right, down] = [x - recording.marks[from][0], y - recording.marks[from][1]];
		const ahead = right * dx + down * dy;
		const aside = Math.abs(right * dy - down * dx);
		return ahead > 0.5 ? ahead + (recording.form === "code" && dy ? 0.05 : 3) * aside : Infinity;
	});
	const least = Math.min(...costs);
	return least < Infinity ? costs.indexOf(least) : from;
}

// The graph is one stop for the Tab key: the mark that was last visited.
function makeTabStop(mark) {
	marks.forEach((other, i) => (other.tabIndex = i === mark ? 0 : -1));
}

function revealStart() {
	const mark = Math.max(markOf(chosen.start), 0);
	const [box, frame] = [marks[mark], $("stage")].map((element) => element.getBoundingClientRect());
	makeTabStop(mark);
	const aside = recording.form !== "code" || box.left < frame.left || box.right > frame.right;
	if (aside) $("stage").scrollLeft += box.left - frame.left - frame.width / 2;
	if (box.top < frame.top || box.bottom > frame.bottom) $("stage").scrollTop += box.top - frame.top - frame.height * 0.7;
}

marks.forEach((mark, i) => {
	mark.setAttribute("role", "button");
	mark.addEventListener("click", (event) => {
		makeTabStop(i);
		pick(i, event.shiftKey);
	});
	mark.addEventListener("keydown", (event) => {
		const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
		if (way) {
			const next = nearest(i, way);
			makeTabStop(next);
			marks[next].focus();
		} else if (event.key === "Enter" || event.key === " ") {
			pick(i, event.shiftKey);
		} else {
			return;
		}
		event.preventDefault();
	});
});
document.addEventListener("keydown", (event) => event.key === "Escape" && choose({ target: null }));
$("play").addEventListener("click", () => setPlaying(timer === null));
$("step").addEventListener("input", () => {
	setPlaying(false);
	goToStep($("step").valueAsNumber);
});
$("start").addEventListener("change", () => {
	restart({ start: Number($("start").value) });
	revealStart();
});
$("output")?.addEventListener("change", () => restart({ output: $("output").selectedIndex }));
$("targets").addEventListener("click", (event) => {
	const node = Number(event.target.closest("button")?.value);
	if (!Number.isNaN(node)) choose({ target: node === chosen.target ? null : node });
});

const collator = new Intl.Collator("en", { numeric: true });
const inOrder = recording.form === "network" ? (a, b) => collator.compare(nameOf(a), nameOf(b)) : (a, b) => a - b;
$("start").append(...recording.starts.toSorted(inOrder).map((node) => new Option(nameOf(node), node)));
$("states").append(...recording.states.slice(0, 16).map((_, state) => stateBadge(state)));
$("states").hidden = false;
picture.style.setProperty("--width", `${picture.getAttribute("width")}px`);
if ($("output")) $("output").selectedIndex = chosen.output;
restart({});
revealStart();
document.body.dataset.ready = "";
