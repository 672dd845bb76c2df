import AxeBuilder from "@axe-core/playwright";
import { Phiddle, expect, test } from "./phiddle";

const COUNTING = `@format = constant [4 x i8] c"%d\\0A\\00"
declare i32 @printf(ptr, ...)

define i32 @count(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %printed = call i32 (ptr, ...) @printf(ptr @format, i32 %next)
  ret i32 %next
}
`;

test("a branch on poison is stepped back to its origin", async ({ phiddle, page }) => {
  await phiddle.example("Where poison comes from");
  const run = phiddle.part("run-before");
  const next = phiddle.part("editor").locator('[data-run~="next"]');
  await expect(run).toContainText("branch on poison");
  await expect(next).toContainText("br i1 %found");
  await expect(phiddle.part("editor").locator('[data-note="= poison"]')).toHaveCount(3);
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);

  for (const line of ["br i1 %found", "%found = icmp", "%mid = sdiv", "%sum = add nsw"]) {
    await run.getByRole("button", { name: "Step back one instruction" }).click();
    await expect(run.getByRole("status")).toContainText(`Next: ${line}`);
  }
  await expect(next).toContainText("%sum = add nsw");
  await expect(phiddle.part("editor").locator('[data-note="= 2147483647"]')).toContainText("%high");

  await run.getByRole("button", { name: "Continue to a breakpoint, or the end" }).click();
  await run.getByRole("button", { name: /has signed overflow/ }).click();
  await expect(run.getByRole("status")).toContainText("Next: %sum = add nsw");

  await page.getByLabel("i32 %limit").fill("1000");
  await expect(run).toContainText("Returned i32 31");
});

test("both sides run, an endless run stops, and the profile and the call travel", async ({ phiddle, page, browser }) => {
  await phiddle.paste(COUNTING);
  await page.getByRole("button", { name: "Run", exact: true }).click();
  const run = phiddle.part("run-before");
  // Counting from 1 round to 0 takes longer than anyone waits.
  await expect(run).toContainText("Running…");
  await run.getByRole("button", { name: "Stop" }).click();
  await expect(run).toContainText("Next:");

  await page.getByLabel("i32 %n").fill("10");
  for (const side of [run, phiddle.part("run-after")]) {
    await expect(side).toContainText("Returned i32 10");
    await expect(side.locator("pre")).toHaveText("10");
  }
  await expect(phiddle.part("cfg-before").locator('.edge.back[data-heat="4"]')).toHaveCount(1);

  await phiddle.part("editor").getByText("icmp").click();
  await page.getByRole("button", { name: "Set breakpoint" }).click();
  await run.getByRole("button", { name: "Reverse to a breakpoint, or the start" }).click();
  await expect(run).toContainText("Next: %more = icmp");
  await expect(phiddle.part("editor").locator('[data-note="= 9"]')).toContainText("%i = phi");
  await run.getByRole("button", { name: "Continue to a breakpoint, or the end" }).click();
  await expect(run).toContainText("Returned");

  await page.getByRole("button", { name: "Write profile" }).click();
  await expect(phiddle.part("editor")).toContainText('!prof !{!"branch_weights", i32 9, i32 1}');
  await expect(phiddle.part("after")).toContainText("icmp eq");

  const link = await phiddle.share();
  const context = await browser.newContext();
  const friend = new Phiddle(await context.newPage());
  await friend.page.goto(link);
  await expect(friend.part("run-after")).toContainText("Returned i32 10");
  await context.close();
});

test("opening the tab keeps the whole graph in sight, and zeros are counted", async ({ phiddle }) => {
  await phiddle.button("Run").click();
  await expect(phiddle.part("run-before")).toContainText("256 zero bytes");
  await expect(phiddle.part("cfg-before").locator('.block[data-key="b3"]')).toBeInViewport({ ratio: 1 });
});
