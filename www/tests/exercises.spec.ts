/** What the exercise form refuses, and what it makes of ordinary Markdown. */
import { expect, test } from "./phiddle";

test("the form refuses goals that cannot be met, and keeps ordinary notes in one step", async ({ phiddle, page }) => {
  await phiddle.paste("define float @triple(float %x) {\n  %y = fmul float %x, 3.0\n  ret float %y\n}\n");
  await phiddle.button("Lessons").click();
  await phiddle.button("Write an exercise…").click();
  const lesson = phiddle.part("lesson");
  const submitGoals = async (goals: string): Promise<void> => {
    await page.getByLabel("Goals, one on each line").fill(goals);
    await phiddle.button("Make the exercise").click();
  };
  const notes = "Tripling\n========\n\n## Task\n\nTriple it.\n\n### Hint 1\n\nMultiply.\n\n## Rules\n\nNo calls.\n";
  await page.getByLabel("Notes, in Markdown").fill(notes);
  await submitGoals("");
  await expect(lesson.getByRole("alert")).toContainText("has no goal");
  await submitGoals("returns @tripel(2) = 6");
  await expect(lesson.getByRole("alert")).toContainText("did you mean @triple?");

  await submitGoals("returns @triple(2) = 6");
  await expect(lesson.getByRole("heading")).toHaveText(["Tripling", "Task", "Rules"]);
  await expect(lesson.getByText("No calls.")).toBeVisible();
  await expect(lesson.getByText("Multiply.")).toBeHidden();
  await phiddle.button("Check my answer").click();
  await expect(phiddle.part("grade")).toHaveText("Solved");
  await lesson.getByText("Hint 1").click();
  await expect(lesson.getByText("Multiply.")).toBeVisible();
});
