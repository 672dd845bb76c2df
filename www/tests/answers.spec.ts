/** Lessons keep every answer, and each attempt keeps its own. */
import { type Phiddle, define, encodeLink, expect, openTab, test } from "./phiddle";

const formatStep = (name: string) =>
  `## Step ${name}\n\`\`\`llvm start\n${define(name)}\n\`\`\`\n\`\`\`goals\nreturns @${name}(1) = 2\n\`\`\`\n`;
const MARKDOWN = `# Twos\n${formatStep("a")}${formatStep("b")}`;
const EXERCISE = encodeLink({ text: `${define("a")}\n`, lesson: { markdown: MARKDOWN } });
const solve = (name: string, student: string) => `${define(name).replace("ret i8 %x", "ret i8 2")} ; ${student}`;

async function goToStep(phiddle: Phiddle, number: number): Promise<void> {
  const button = phiddle.button(new RegExp(`^Step ${number}`));
  await button.click();
  await expect(button).toHaveAttribute("aria-pressed", "true");
}

async function expectSolved(phiddle: Phiddle): Promise<void> {
  await phiddle.button("Check my answer").click();
  await expect(phiddle.part("grade")).toHaveText("Solved");
}

async function openFirstLesson(phiddle: Phiddle): Promise<void> {
  await phiddle.button("Lessons").click();
  await phiddle.page.getByRole("button", { name: "Reading IR" }).click();
  await expect(phiddle.part("lesson")).toBeVisible();
}

test("a linked lesson keeps each step, checked or not, through a reload and in the student's link", async ({ phiddle, page, browser, site }) => {
  await page.goto(`${site}#${EXERCISE}`);
  await expect(phiddle.button("Step 2")).toBeVisible();
  await phiddle.paste(solve("a", "Ada"));
  await expectSolved(phiddle);
  await goToStep(phiddle, 2);
  await phiddle.typeAfter("}", " ; unchecked");
  await page.reload();
  await expect(phiddle.line("; unchecked")).toBeVisible();
  await phiddle.button("Step 1, solved").click();
  await phiddle.expectText(solve("a", "Ada"));
  const link = await phiddle.share();

  await page.goto("about:blank");
  await page.goto(`${site}#${EXERCISE}`);
  await phiddle.expectText(`${define("a")}\n`);
  await phiddle.button("Back to my answers").click();
  await expect(phiddle.button("Step 1, solved")).toBeVisible();

  const context = await browser.newContext();
  const teacher = await openTab(context, link);
  await teacher.expectText(solve("a", "Ada"));
  await goToStep(teacher, 2);
  await teacher.page.reload();
  await expect(teacher.line("; unchecked")).toBeVisible();
  await goToStep(teacher, 1);
  await teacher.expectText(solve("a", "Ada"));
  await context.close();
});

test("a second student's link shows nothing of the first's", async ({ phiddle, page, site }) => {
  const answers = [[1, { text: solve("b", "Ada") }]];
  await page.goto(`${site}#${encodeLink({ text: solve("a", "Ada"), lesson: { markdown: MARKDOWN, answers } })}`);
  await expectSolved(phiddle);
  await goToStep(phiddle, 2);
  await expectSolved(phiddle);
  await page.goto(`${site}#${encodeLink({ text: solve("a", "Grace"), lesson: { markdown: MARKDOWN } })}`);
  await phiddle.expectText(solve("a", "Grace"));
  await expect(phiddle.button("Step 1")).toBeVisible();
  await phiddle.button("Step 2").click();
  await phiddle.expectText(`${define("b")}\n`);
});

test("starting a step again keeps the answer that it sets aside", async ({ phiddle, page, site }) => {
  await page.goto(`${site}#${EXERCISE}`);
  await phiddle.typeAfter("ret i8 %x", " ; first try");
  await phiddle.button("Start this step again").click();
  await phiddle.expectText(`${define("a")}\n`);
  await goToStep(phiddle, 2);
  await goToStep(phiddle, 1);
  await phiddle.expectText(`${define("a")}\n`);
  await phiddle.button("Open").click();
  await expect(phiddle.listDocuments()).toHaveText(["Twos, step 1", "Twos, step 1"]);
  await phiddle.listDocuments().last().click();
  await expect(phiddle.line("; first try")).toBeVisible();
});

test("a step without goals keeps its text too", async ({ phiddle, page }) => {
  await openFirstLesson(phiddle);
  await phiddle.typeAfter("@area", " ; my note");
  await goToStep(phiddle, 2);
  await page.reload();
  await goToStep(phiddle, 1);
  await expect(phiddle.line("; my note")).toBeVisible();
});

test("progress is recorded after Share and a reload, and an older tab does not erase it", async ({ phiddle, page, context, site }) => {
  await page.route("**/lessons/01-reading.md", (route) => route.fulfill({ body: MARKDOWN }));
  const older = await openTab(context, site);
  await older.page.route("**/lessons/01-reading.md", (route) => route.fulfill({ body: MARKDOWN }));
  await openFirstLesson(older);

  await page.bringToFront();
  await openFirstLesson(phiddle);
  for (const [index, name] of ["a", "b"].entries()) {
    await goToStep(phiddle, index + 1);
    await phiddle.share();
    await page.reload();
    await expect(phiddle.button("Check my answer")).toBeVisible();
    await phiddle.paste(solve(name, "Ada"));
    await expectSolved(phiddle);
  }

  await older.page.bringToFront();
  await goToStep(older, 2);
  await older.button("Lessons").click();
  await expect(older.page.locator(".lessons .progress")).toHaveText(["done"]);
});
