/** Taking the site's lessons, and writing, sharing and opening an exercise. */
import { readFileSync, readdirSync } from "node:fs";
import { deflateSync } from "node:zlib";
import AxeBuilder from "@axe-core/playwright";
import { type Phiddle, expect, test } from "./phiddle";

const read = (path: string): string => readFileSync(new URL(path, import.meta.url), "utf8");
const DOUBLE = "define i8 @f(i8 noundef %x) {\n  %y = mul i8 %x, 2\n  ret i8 %y\n}\n";
/** The solution of each lesson whose last step is a prediction question. */
const SOLUTIONS: Record<string, string[]> = {
  "03-dominance.md": ["%body", "%latch", "%found"],
  "04-ssa.md": ["%loop", "%latch"],
  "05-cleaning-up.md": ["%square =", "%cube =", "%loaded ="],
};

async function openLesson(phiddle: Phiddle, title: string): Promise<void> {
  await phiddle.button("Lessons").click();
  await phiddle.page.getByRole("dialog").getByRole("button", { name: title }).click();
  await expect(phiddle.part("lesson").getByRole("heading", { name: title, level: 2 })).toBeVisible();
}

async function expectGrade(phiddle: Phiddle, words: string): Promise<void> {
  await phiddle.waitUntilOpened();
  await phiddle.button("Check my answer").click();
  await expect(phiddle.part("grade")).toContainText(words);
}

async function solveQuestion(phiddle: Phiddle, labels: string[]): Promise<void> {
  await phiddle.waitUntilOpened();
  for (const name of labels) await phiddle.page.getByRole("group", { name: "Question" }).getByRole("button", { name }).click();
  await phiddle.button("Check my prediction").click();
  await expect(phiddle.part("grade")).toHaveText("Solved");
}

function linkTo(site: string, markdown: string): string {
  const playground = { text: DOUBLE, lesson: { markdown, name: "01-reading" } };
  return `${site}#v1.${deflateSync(JSON.stringify(playground)).toString("base64url")}`;
}

for (const file of readdirSync(new URL("../lessons", import.meta.url))) {
  const markdown = read(`../lessons/${file}`);
  const title = /^# (.+)/.exec(markdown)?.[1] ?? "";
  test(`the lesson "${title}" refuses a wrong answer and takes the right one`, async ({ phiddle, page }) => {
    await openLesson(phiddle, title);
    const hasSource = markdown.includes("```c start");
    if (hasSource) await phiddle.part("load-llvm").click();
    for (const [index, [, heading = ""]] of [...markdown.matchAll(/^## (.+)/gm)].entries()) {
      if (index > 0) await phiddle.button("Next").click();
      await expect(phiddle.part("lesson").getByRole("heading", { name: heading, level: 3 })).toBeVisible();
      await expect(phiddle.part("lesson").locator(".markdown p").first()).toBeVisible();
      if (hasSource) await expect(phiddle.part("steps").locator(".chip.changed").first()).toBeVisible();
    }
    const steps = markdown.split(/^## /m).slice(1);
    const exerciseNumber = steps.findLastIndex((step) => /^```goals\n(?!predict)/m.test(step)) + 1;
    if (exerciseNumber < steps.length) {
      await solveQuestion(phiddle, SOLUTIONS[file] ?? []);
      await phiddle.button(`Step ${exerciseNumber}`).click();
      await expect(phiddle.button("Check my answer")).toBeVisible();
      await phiddle.waitUntilOpened();
    }
    const answers = read(`answers/${file.replace(".md", hasSource ? ".c" : ".ll")}`).split(";; ");
    for (const kind of ["wrong", "right"]) {
      const answer = answers.find((text) => text.startsWith(kind)) ?? "";
      const [, passes, reason = "", text = ""] = /^\w+(?: ([^:\n]+))?(?:: (.*))?\n([^]*)/.exec(answer) ?? [];
      await phiddle.button("Start this step again").click();
      if (text.trim()) await (hasSource ? phiddle.pasteSource(text) : phiddle.paste(text));
      for (const pass of passes?.split(",") ?? []) await phiddle.pick("add-pass", pass);
      await expectGrade(phiddle, kind === "right" ? "Solved" : "Not yet");
      await expect(page.getByRole("list", { name: "Goals" })).toContainText(reason);
    }
    await page.reload();
    await phiddle.button("Lessons").click();
    await expect(page.getByRole("dialog").getByRole("button", { name: title })).toContainText("done");
  });
}

test("a lesson keeps its place and its answer, and an edit takes back the grade", async ({ phiddle, page }) => {
  await openLesson(phiddle, "Reading IR");
  await expect(phiddle.part("run")).toContainText("21");
  await phiddle.button("Step 3").click();
  await expectGrade(phiddle, "Not yet: 1 of 3 met");
  await phiddle.typeAfter("ret i32 0", " ; mine");
  await expect(phiddle.part("grade")).toBeEmpty();
  await expect(page.getByText("Expressions do not nest")).toBeHidden();
  await page.getByText("Hint 1").click();
  await expect(page.getByText("Expressions do not nest")).toBeVisible();
  expect((await new AxeBuilder({ page }).include(".lesson").analyze()).violations).toEqual([]);

  await phiddle.button("Step 1").click();
  await expect(phiddle.line("@area")).toBeVisible();
  await phiddle.button("Step 3").click();
  await expect(phiddle.line("; mine")).toBeVisible();
  await page.reload();
  await expect(phiddle.button("Check my answer")).toBeVisible();
  await phiddle.example("A first look");
  await expect(phiddle.part("lesson")).toBeHidden();
  await openLesson(phiddle, "Reading IR");
  await expect(phiddle.line("; mine")).toBeVisible();
});

test("nothing of the lessons is fetched before it is needed, and a failure is told", async ({ phiddle, page }) => {
  const fetched = await page.evaluate(() => performance.getEntriesByType("resource").map((entry) => entry.name));
  expect(fetched.filter((url) => url.includes("/lessons/"))).toEqual([]);
  await page.route("**/lessons/*.md", (route) => route.abort());
  await phiddle.button("Lessons").click();
  await page.getByRole("button", { name: "Reading IR" }).click();
  await expect(phiddle.part("notice")).toContainText("could not be fetched");
});

test("a teacher writes an exercise, and a student solves it from the link", async ({ phiddle, page }) => {
  await phiddle.paste(DOUBLE);
  await phiddle.button("Lessons").click();
  await phiddle.button("Write an exercise…").click();
  await page.getByLabel("Notes, in Markdown").fill("# No products\n\nDouble it **cheaply**.");
  await page.getByLabel("Goals, one on each line").fill("refines\nno mull");
  await phiddle.button("Make the exercise").click();
  await expect(phiddle.part("lesson").getByRole("alert")).toContainText("mull cannot be counted");
  await page.getByLabel("Goals, one on each line").fill("refines\nno mul");
  await phiddle.button("Make the exercise").click();
  await phiddle.button("Edit the exercise").click();
  await expect(page.getByLabel("Goals, one on each line")).toHaveValue("refines\nno mul");
  await phiddle.button("Make the exercise").click();
  await expect(phiddle.button("Check my answer")).toBeVisible();
  const link = await phiddle.share();

  await page.goto("about:blank");
  await page.goto(link);
  await expect(phiddle.part("lesson").locator("strong")).toHaveText("cheaply");
  await expect(page.locator(".strip")).toContainText("promote-i1");
  await expectGrade(phiddle, "Not yet: 2 of 3 met");
  await phiddle.paste(DOUBLE.replace("mul i8 %x, 2", "add i8 %x, %x"));
  await expectGrade(phiddle, "Solved");
  await expect(phiddle.part("lesson")).toContainText("proved for every input");
});

test("hostile notes stay text, fetch nothing and earn no progress", async ({ phiddle, page, site }) => {
  const notes = [
    "# <b>Title</b>",
    "<script>throw new Error('ran')</script>",
    `<img src="${site}bait.png" onerror="throw new Error('ran')"> <iframe src="${site}bait"></iframe>`,
    `![picture](${site}bait.png) ![inline](data:image/svg+xml,x) ![named][bait]\n\n[bait]: ${site}bait.png`,
    "[one](javascript:alert(1)) [two](JaVa&#83;cript:alert(1)) <javascript:alert(1)> [three](data:text/html,x) [four](#v1.x)",
    `[manual](${site}manual "a\\" onmouseover=\\"alert(1)")`,
    "### Hint\n<style>body { display: none }</style>",
    "```goals\nreturns @f(1) = <img src=x>\n```\n## Last\n```goals\nverifies\n```",
  ];
  const requests: string[] = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(linkTo(site, notes.join("\n\n")));
  const lesson = phiddle.part("lesson");
  await expect(lesson.getByRole("link", { name: "manual" })).toHaveAttribute("rel", "noopener noreferrer");
  await expect(lesson).toContainText("<script>throw new Error('ran')</script>");
  await expect(lesson).toContainText("<b>Title</b>");
  await expect(lesson.locator("script, img, iframe, style, b, [onerror], [onmouseover]")).toHaveCount(0);
  await expect(lesson.locator(`a[href]:not([href^="${site}"])`)).toHaveCount(0);
  await phiddle.button("Next").click();
  await expectGrade(phiddle, "Solved");
  expect(requests.filter((url) => url.includes("bait"))).toEqual([]);
  expect(await page.evaluate(() => localStorage.getItem("phiddle.lesson.01-reading"))).toBeNull();
});

test("a lesson's file opens, and a mistake in one is placed", async ({ phiddle }) => {
  await phiddle.openFile("mine.md", read("../lessons/06-poison.md"));
  await expect(phiddle.line("@grows")).toBeVisible();
  await phiddle.openFile("broken.md", "# Broken\n```goals\nbe nice\n```\n");
  await expect(phiddle.part("notice")).toContainText("line 3");
  await expect(phiddle.line("@grows")).toBeVisible();
});
