// The script of every report: the replay's player, saving figures, and reloading a live page.
// `src/pages/player.rs` writes the reels.

/** @typedef {{ unit: number, changes: number[] }} Column */
/** @typedef {{ place: Column[] | null, trail: number | null, attributes: [number, string, Column][] }} Mover */
/** @typedef {"ticks" | "colours" | "unbounded" | "level" | "centred"} Style */
/** @typedef {{ group: string, style: Style, name: string, values: Column, gaps: number[], labels: Record<string, string | undefined> }} Strip */
/** @typedef {{ stage: number, note: string, steps: Column, parts: Mover[], strips: Strip[] }} Reel */

const SVG = "http://www.w3.org/2000/svg";
/** The speed at first is the slowest, from real time up, at which the trial takes no longer. */
const COMFORTABLE_SECONDS = 40;
/** The trails of all robots together show no more frames than this. */
const TRAIL_FRAMES = 3000;
const RELOAD_SECONDS = 10;
/** A strip is this wide in its own units, and one high. */
const STRIP_WIDTH = 1000;

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
function find(selector, type) {
  const element = document.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`the page has no ${selector}`);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {Node[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @type {(column: Column) => number[]} */
function valuesOf({ unit, changes }) {
  let sum = 0;
  return changes.map((change) => Number(((sum += change) * unit).toPrecision(10)));
}

/** @type {(base64: string) => Promise<Reel[]>} */
function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

/** One film, on show. */
class Stage {
  /**
   * @param {HTMLElement} holder
   * @param {HTMLTemplateElement} template
   * @param {Reel} reel
   */
  constructor(holder, template, reel) {
    holder.replaceChildren(template.content.cloneNode(true), make("p", { className: "caption", textContent: reel.note }));
    const elements = holder.querySelectorAll(".part");
    const trails = holder.querySelectorAll(".trail");
    this.reel = reel;
    this.steps = valuesOf(reel.steps);
    this.last = this.steps[this.steps.length - 1];
    this.trailFrames = Math.ceil(TRAIL_FRAMES / Math.max(1, trails.length));
    this.parts = reel.parts.map(({ place, trail, attributes }, index) => ({
      element: elements[index],
      place: place?.map(valuesOf),
      trail: trail === null ? null : trails[trail],
      attributes: attributes.map(([figure, name, column]) => ({
        element: elements[index].children[figure],
        name,
        values: valuesOf(column),
      })),
    }));
  }

  /**
   * The last frame that is not after `step`.
   * @param {number} step
   * @returns {number}
   */
  frameAt(step) {
    return this.steps.findLastIndex((own) => own <= step);
  }

  /**
   * @param {number} step
   * @returns {void}
   */
  show(step) {
    const frame = this.frameAt(step);
    for (const { element, place, trail, attributes } of this.parts) {
      for (const figure of attributes) figure.element.setAttribute(figure.name, `${figure.values[frame]}`);
      if (!place) continue;
      const [x, y, turn] = place;
      element.setAttribute("transform", `translate(${x[frame]} ${y[frame]}) rotate(${turn[frame]})`);
      const first = Math.max(0, frame - this.trailFrames);
      trail?.setAttribute("d", `M${x.slice(first, frame + 1).map((own, at) => `${own} ${y[first + at]}`).join("L")}`);
    }
  }
}

/**
 * The outlines of a strip, each with its class. `xs` has where each frame starts, and then the end.
 * @type {(style: Style, values: number[], xs: number[]) => [string, string][]}
 */
function outlines(style, values, xs) {
  /** @type {(wanted: number, least: number) => string} */
  const blocks = (wanted, least) =>
    values.map((value, at) => (value === wanted ? `M${Math.min(xs[at], STRIP_WIDTH - least)} 0h${Math.max(least, xs[at + 1] - xs[at])}V1H${Math.min(xs[at], STRIP_WIDTH - least)}Z` : "")).join("");
  if (style === "ticks") return [["series-5", blocks(1, 3)]];
  if (style === "colours") return [...new Set(values.filter(Number.isFinite))].map((module) => [`series-${module % 8}`, blocks(module, 0)]);

  const isUnbounded = style === "unbounded";
  const low = isUnbounded ? Math.min(0, ...values) : 0;
  const high = isUnbounded ? Math.max(low + 1e-30, 0, ...values) : Math.max(1, ...values);
  /** @type {(value: number) => string} */
  const y = (value) => ((high - value) / (high - low)).toFixed(3);
  const rest = y(style === "centred" ? 0.5 : 0);
  return [["", `M0 ${rest}${values.map((value, at) => `V${y(value)}H${xs[at + 1]}`).join("")}V${rest}Z`]];
}

/** The gauges of a film, against time. */
class Strips {
  /**
   * @param {HTMLElement} holder
   * @param {Stage} stage
   * @param {number} last The step at the right edge.
   */
  constructor(holder, stage, last) {
    const closed = new Set([...holder.querySelectorAll("details:not([open]) summary")].map((one) => one.textContent));
    if (!holder.hasChildNodes()) closed.add("Neurons");
    holder.replaceChildren();
    const xs = [...stage.steps, stage.last + 1].map((step) => Number(((step / (last + 1)) * STRIP_WIDTH).toFixed(2)));
    this.stage = stage;
    this.rows = stage.reel.strips.map(({ group, style, name, values: column, gaps, labels }, index, all) => {
      if (group !== all[index - 1]?.group) {
        holder.append(make("details", { open: !closed.has(group) }, make("summary", { textContent: group })));
      }
      const values = valuesOf(column);
      if (style === "colours") for (const frame of gaps) values[frame] = NaN;
      const picture = document.createElementNS(SVG, "svg");
      picture.setAttribute("viewBox", `0 0 ${STRIP_WIDTH} 1`);
      picture.setAttribute("preserveAspectRatio", "none");
      for (const [className, outline] of outlines(style, values, xs)) {
        const path = picture.appendChild(document.createElementNS(SVG, "path"));
        path.setAttribute("class", className);
        path.setAttribute("d", outline);
      }
      const output = make("output", { ariaLive: "off" });
      const label = make("span", { textContent: name, title: name });
      holder.lastElementChild?.append(make("div", { className: "strip" }, label, picture, output));
      const texts = values.map(String);
      for (const frame of gaps) texts[frame] = "none";
      const meaning = make("code", { className: "meaning" });
      if (Object.keys(labels).length > 0) holder.lastElementChild?.append(meaning);
      return { texts, output, labels, meaning };
    });
  }

  /**
   * @param {number} step
   * @returns {void}
   */
  show(step) {
    const frame = this.stage.frameAt(step);
    for (const { texts, output, labels, meaning } of this.rows) {
      output.value = texts[frame];
      meaning.textContent = labels[texts[frame]] ?? "";
    }
  }
}

class Player {
  /**
   * @param {HTMLElement} root
   * @param {Reel[]} reels
   */
  constructor(root, reels) {
    this.reels = reels;
    this.templates = root.querySelectorAll("template");
    this.stepSeconds = Number(root.dataset.stepSeconds);
    this.choices = ["#left", "#right"].map((id) => find(id, HTMLSelectElement));
    this.speed = find("#speed", HTMLSelectElement);
    this.scrub = find("#scrub", HTMLInputElement);
    this.button = find("#play", HTMLButtonElement);
    this.holder = find("#strips", HTMLElement);
    /** @type {Stage[]} */
    this.stages = [];
    /** @type {Strips | null} */
    this.strips = null;
    /** It has a fraction while playing. */
    this.step = 0;
    this.last = 0;
    /** @type {number | null} */
    this.request = null;
    this.load();
    const speeds = [...this.speed.options].map((option) => Number(option.value));
    const comfortable = speeds.find((speed) => speed >= 1 && (this.last * this.stepSeconds) / speed <= COMFORTABLE_SECONDS);
    this.speed.value = `${comfortable ?? speeds[speeds.length - 1]}`;
    this.listen(root);
  }

  /** @returns {void} */
  load() {
    this.stages = this.choices.flatMap(({ id, value }) => {
      const holder = find(`#${id}-stage`, HTMLElement);
      holder.hidden = value === "";
      const reel = this.reels[Number(value)];
      return holder.hidden ? [] : [new Stage(holder, this.templates[reel.stage], reel)];
    });
    this.last = Math.max(...this.stages.map((stage) => stage.last));
    this.scrub.max = `${this.last}`;
    this.strips = new Strips(this.holder, this.stages[0], this.last);
    this.seek(0);
  }

  /**
   * @param {number} step
   * @returns {void}
   */
  seek(step) {
    this.step = Math.min(Math.max(step, 0), this.last);
    const whole = Math.floor(this.step);
    for (const view of [...this.stages, this.strips]) view?.show(whole);
    this.scrub.value = `${whole}`;
    this.holder.style.setProperty("--now", `${(whole + 0.5) / (this.last + 1)}`);
    find("#clock", HTMLOutputElement).value = `step ${whole} of ${this.last}, ${(whole * this.stepSeconds).toFixed(1)} s`;
  }

  /** @returns {void} */
  pause() {
    if (this.request !== null) cancelAnimationFrame(this.request);
    this.request = null;
    this.button.textContent = "Play";
  }

  /** @returns {void} */
  toggle() {
    if (this.request !== null) return this.pause();
    if (this.step >= this.last) this.seek(0);
    this.button.textContent = "Pause";
    let before = performance.now();
    const tick = () => {
      const now = performance.now();
      // After a spell in a hidden tab, it goes on from where it was.
      this.seek(this.step + (Math.min(now - before, 250) / 1000 / this.stepSeconds) * Number(this.speed.value));
      before = now;
      this.request = requestAnimationFrame(tick);
      if (this.step >= this.last) this.pause();
    };
    tick();
  }

  /**
   * Moves to the next or the last frame of any stage.
   * @param {1 | -1} way
   * @returns {void}
   */
  nudge(way) {
    this.pause();
    const steps = this.stages.flatMap((stage) => stage.steps).filter((step) => (step - Math.floor(this.step)) * way > 0);
    this.seek(way > 0 ? Math.min(this.last, ...steps) : Math.max(0, ...steps));
  }

  /**
   * @param {HTMLElement} root
   * @returns {void}
   */
  listen(root) {
    for (const choice of this.choices) choice.addEventListener("change", () => this.load());
    const member = make("option", { textContent: "A member" });
    for (const spot of document.querySelectorAll("[data-reel]")) {
      spot.addEventListener("click", () => {
        member.value = `${Number(root.dataset.firstMember) + Number(spot.getAttribute("data-reel"))}`;
        this.choices[0].append(member);
        this.choices[0].value = member.value;
        this.pause();
        this.load();
        this.toggle();
        root.scrollIntoView();
      });
    }
    this.button.addEventListener("click", () => this.toggle());
    find("#back", HTMLElement).addEventListener("click", () => this.nudge(-1));
    find("#forward", HTMLElement).addEventListener("click", () => this.nudge(1));
    this.scrub.addEventListener("input", () => this.seek(Number(this.scrub.value)));

    /** @type {(event: PointerEvent) => void} */
    const drag = (event) => {
      const box = event.target instanceof Element && event.target.closest("svg")?.getBoundingClientRect();
      if (box && event.buttons === 1) this.seek(((event.clientX - box.left) / box.width) * (this.last + 1));
    };
    this.holder.addEventListener("pointerdown", drag);
    this.holder.addEventListener("pointermove", drag);

    /** @type {(by: number) => void} */
    const changeSpeed = (by) => {
      this.speed.selectedIndex = Math.min(Math.max(this.speed.selectedIndex + by, 0), this.speed.length - 1);
    };
    /** @type {Record<string, (() => void) | undefined>} */
    const keys = {
      " ": () => this.toggle(),
      ArrowLeft: () => this.nudge(-1),
      ArrowRight: () => this.nudge(1),
      Home: () => this.seek(0),
      End: () => this.seek(this.last),
      "+": () => changeSpeed(1),
      "=": () => changeSpeed(1),
      "-": () => changeSpeed(-1),
    };
    document.addEventListener("keydown", (event) => {
      const { top, bottom } = root.getBoundingClientRect();
      const target = event.target instanceof Element ? event.target : root;
      const isOwn = target.matches(event.key === " " ? "button, select, summary" : "select, .scroll, .listing, pre");
      const action = keys[event.key];
      if (!action || isOwn || event.ctrlKey || event.metaKey || event.altKey || bottom < 0 || top > innerHeight) return;
      event.preventDefault();
      action();
    });
  }
}

for (const button of document.querySelectorAll("button.save")) {
  button.addEventListener("click", () => {
    const picture = button.closest("figure")?.querySelector("svg");
    if (!picture) return;
    const href = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(picture))}`;
    make("a", { href, download: `${button.getAttribute("data-file")}.svg` }).click();
  });
}

const root = document.getElementById("player");
const player = root && new Player(root, await unpack(find("#reels", HTMLScriptElement).text));

if (document.body.hasAttribute("data-live")) {
  // Not while someone is watching a replay, or has paused in the middle of one.
  const isIdle = () => !player || (player.request === null && [0, player.last].includes(player.step));
  setInterval(() => isIdle() && location.reload(), RELOAD_SECONDS * 1000);
}
