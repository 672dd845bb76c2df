import { expect, test } from "./phiddle";

const DIAMOND = `define i32 @pick(i1 %c) {
entry:
  br i1 %c, label %left, label %right, !prof !{!"branch_weights", i32 9, i32 1}
left:
  br label %join
right:
  br label %join
join:
  %r = phi i32 [ 1, %left ], [ 2, %right ]
  ret i32 %r
}
`;

test("overriding a prediction moves the trace, and a run shows the miss", async ({ phiddle, page }) => {
  await phiddle.paste(DIAMOND);
  const graph = phiddle.part("cfg-before");
  const band = (block: string) => graph.locator(`.band[data-trace="1"][data-block="${block}"]`);
  await expect(band("b1")).toHaveCount(1);
  await expect(band("b2")).toHaveCount(0);
  await expect(graph).toContainText("likely path 1");
  const unlikely = graph.locator('.edge[data-from="b0"][data-to="b2"]');
  await expect(unlikely.locator("title")).toContainText("10%");

  await unlikely.locator("text").click({ force: true });
  await expect(phiddle.part("editor")).toContainText('!{!"branch_weights", i32 1, i32 2000}');
  await expect(band("b2")).toHaveCount(1);
  await expect(band("b1")).toHaveCount(0);

  await graph.locator('.block[data-key="b0"] .name').click();
  await expect(phiddle.part("selection")).toContainText("entry");
  await page.keyboard.press("p");
  await expect(band("b1")).toHaveCount(1);

  await page.getByRole("button", { name: "Run", exact: true }).click();
  await expect(phiddle.part("run-before")).toContainText("missed 1 of 1");
  await expect(phiddle.part("editor").locator('[data-note^="wrongly predicted"]')).toContainText("br i1 %c");

  await phiddle.pick("add-pass", "tail-dup");
  await expect(phiddle.part("cfg-after")).toContainText("copy of join");
});
