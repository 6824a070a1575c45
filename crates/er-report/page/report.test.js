// Drives real reports in headless Chromium. `cargo xtask browser` runs it, with ER naming the binary.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const TITLE = "</title><img src=x onerror=alert(1)> & </script>";
const folder = mkdtempSync(join(tmpdir(), "er-"));
const er = (...words) => execFileSync(process.env.ER, words, { cwd: folder, stdio: "pipe" });

er("run", "garbage-collector-1997", "--out", "run", "--set", "search.generations=12", "--set", "test.trials=16", "--set", `title='${TITLE}'`);
writeFileSync(
  join(folder, "study.toml"),
  `title = '${TITLE}'
   scenario = "reference"
   seeds = 3
   set.search.generations = 3
   condition = [{ name = "<b>few</b>_but_with_a_very_long_name", set.search.population = 8 }, { name = "many", set.search.population = 16 }]`,
);
er("run", "sensor-failure", "--out", "rules", "--set", "search.generations=1", "--set", "extra_test=[]", "--set", "test.trials=16");
er("run", "predator-prey", "--out", "rivals", "--set", "search.generations=6", "--set", "test.trials=8");
er("run", "illuminated-maze", "--out", "archive", "--set", "search.generations=3", "--set", "trial.steps=100");
er("study", "study.toml", "--out", "study");

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? process.env.PATH.split(delimiter).map((place) => join(place, "chromium")).find(existsSync),
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
});
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** Runs `check` on a folder's report, which must make no complaint and ask for nothing. */
async function visit(name, check, options = {}) {
  const [page, faults] = [await browser.newPage(options), []];
  const address = pathToFileURL(join(folder, name, "report.html")).href;
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.url() === address || faults.push(request.url()));
  await page.goto(address);
  if (name !== "study") await page.locator(".strip").first().waitFor();
  await check(page);
  await page.close();
  assert.deepEqual(faults, []);
}

const step = async (page) => Number(await page.inputValue("#scrub"));
const picture = (page, side = "left") => page.innerHTML(`#${side}-stage svg`);

test("it plays and pauses", () =>
  visit("run", async (page) => {
    const start = await picture(page);
    await page.click("#play");
    await page.waitForFunction(() => document.querySelector("#scrub").value > 3);
    await page.keyboard.press("Space");
    const paused = await step(page);
    await page.waitForTimeout(300);
    assert.equal(await step(page), paused);
    assert.notEqual(await picture(page), start);
  }));

test("it steps and scrubs, by keyboard and mouse", () =>
  visit("run", async (page) => {
    const last = Number(await page.getAttribute("#scrub", "max"));
    await page.locator("#scrub").scrollIntoViewIfNeeded();
    for (const [key, expected] of [["ArrowRight", 1], ["ArrowRight", 2], ["End", last], ["ArrowLeft", last - 1], ["Home", 0]]) {
      await page.keyboard.press(key);
      assert.equal(await step(page), expected, key);
    }
    for (const middle of ["#scrub", ".strip svg"]) {
      await page.keyboard.press("Home");
      await page.locator(middle).first().click();
      assert.ok(Math.abs((await step(page)) - last / 2) <= 1 + last / 50, middle);
    }
  }));

test("the strips show the values of the trace", () =>
  visit("run", async (page) => {
    er("replay", "run", "--out", "trace.csv");
    const [names, ...rows] = readFileSync(join(folder, "trace.csv"), "utf8").trim().split("\n").map((line) => line.split(","));
    for (const at of [0, 7, rows.length - 1]) {
      await page.locator("#scrub").fill(`${at}`);
      for (const [group, name, column] of [["Sensors", "ir.2", "sensor.ir.2"], ["Motors", "wheel.left", "motor.wheel.left"]]) {
        const shown = page.locator(`details:has(summary:text-is("${group}")) .strip:has(span:text-is("${name}")) output`);
        assert.ok(Math.abs(Number(await shown.textContent()) - Number(rows[at][names.indexOf(column)])) < 0.0051, `${name} at ${at}`);
      }
    }
  }));

test("it shows the text of the rule that fires", () =>
  visit("rules", async (page) => {
    er("replay", "rules", "--out", "rules.csv");
    const [names, ...rows] = readFileSync(join(folder, "rules.csv"), "utf8").trim().split("\n").map((line) => line.split(","));
    const rules = readFileSync(join(folder, "rules", "champion.txt"), "utf8").split("\n").slice(1);
    for (const [at, row] of rows.entries()) {
      await page.locator("#scrub").fill(`${at}`);
      assert.equal(await page.locator(".meaning").last().textContent(), rules[row[names.indexOf("rule.turn")]]);
    }
  }));

test("it switches trial, and sets an early generation beside the champion", () =>
  visit("run", async (page) => {
    await page.selectOption("#left", { label: "Best trial" });
    const best = await picture(page);
    await page.selectOption("#left", { label: "Worst trial" });
    assert.notEqual(await picture(page), best);
    await page.selectOption("#right", { label: "Generation 1" });
    assert.match(await page.textContent("#right-stage .caption"), /generation 1:/);
    const start = await picture(page, "right");
    await page.locator("#scrub").fill(await page.getAttribute("#scrub", "max"));
    assert.notEqual(await picture(page, "right"), start);
  }));

test("a click on a cell of the archive replays its elite", () =>
  visit("archive", async (page) => {
    const cell = page.locator("[data-reel]").last();
    const [, member] = (await cell.textContent()).match(/Member (\d+),/);
    await cell.click();
    await page.waitForFunction(() => document.querySelector("#scrub").value > 3);
    assert.match(await page.textContent("#left-stage .caption"), new RegExp(`member ${member} on fast`));
  }));

for (const name of ["rules", "rivals", "archive"]) {
  test(`the page of ${name} fits a phone`, () =>
    visit(name, async (page) => assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360), { viewport: { width: 360, height: 740 } }));
}

for (const name of ["run", "study"]) {
  test(`a ${name}'s page keeps markup as text, fits a phone, and saves its figures`, () =>
    visit(
      name,
      async (page) => {
        assert.deepEqual([await page.title(), await page.textContent("h1")], [TITLE, TITLE]);
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
        assert.deepEqual(await page.$$eval(".scroll", (all) => all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.textContent)), []);
        const [download] = await Promise.all([page.waitForEvent("download"), page.locator(".save").first().click()]);
        const root = await page.evaluate((text) => {
          const parsed = new DOMParser().parseFromString(text, "image/svg+xml");
          return parsed.querySelector("parsererror, b") ? "broken" : parsed.documentElement.constructor.name;
        }, readFileSync(await download.path(), "utf8"));
        assert.equal(root, "SVGSVGElement");
      },
      { viewport: { width: 360, height: 740 }, colorScheme: "dark" },
    ));
}
