import { AxeBuilder } from "@axe-core/playwright";
import { expect, test } from "./phiddle";

/** A loop that counts `%i` up to a bound. */
function counting(body: string, bound: string): string {
  return `define void @f(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
${body}
  %next = add i64 %i, 1
  %again = icmp ult i64 %next, ${bound}
  br i1 %again, label %loop, label %done
done:
  ret void
}
`;
}

const UNOPTIMISED = `define void @f(ptr %a) noinline optnone {
entry:
  %i = alloca i64
  store i64 0, ptr %i
  br label %loop
loop:
  %now = load i64, ptr %i
  %p = getelementptr inbounds i32, ptr %a, i64 %now
  store i32 0, ptr %p
  %next = add nsw i64 %now, 1
  store i64 %next, ptr %i
  %again = icmp slt i64 %next, 10
  br i1 %again, label %loop, label %done
done:
  ret void
}
`;

test("i % 2 has a plot and a dependence, which the unguarded test denies", async ({ phiddle, page }) => {
  await phiddle.example("A subscript that wraps");
  await expect(phiddle.part("nest")).toContainText("trip count 6");
  const signed = phiddle.part("plot").getByRole("img", { name: "The signed offset in 6 iterations, between 0 and 1" });
  await expect(signed.locator(".collision")).toHaveCount(6);
  await expect(signed.locator(".wrap")).toHaveCount(2);
  await expect(phiddle.part("plot")).toContainText("Witness: iterations 0, 1 and 2 of %loop give 0, 1 and 0");
  await expect(phiddle.part("nest").getByRole("img", { name: "#0 → #0: may depend (output) [*]" })).toBeVisible();
  await expect(phiddle.part("dependences")).toContainText("iterations 0 and 2 both touch byte 0");
  await expect(phiddle.part("dependences")).not.toContainText("independent");

  await page.getByLabel("Show unguarded tests").check();
  await expect(phiddle.part("dependences")).toContainText("unsound, with wrapping ignored: independent");
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    expect((await new AxeBuilder({ page }).include(".drawer").analyze()).violations).toEqual([]);
  }
});

test("the plot marks the wrap, and follows edits", async ({ phiddle }) => {
  await phiddle.example("A counter that wraps");
  const signed = phiddle.part("plot").getByRole("img", { name: /^The signed .* between -128 and 96/ });
  await expect(signed.locator(".wrap")).toHaveCount(1);
  await expect(signed.locator(".collision")).toHaveCount(2);

  const late = "  %low = trunc i64 %i to i16\n  %p = getelementptr i8, ptr %a, i16 %low\n  store i8 0, ptr %p";
  await phiddle.paste(counting(late, "40000"));
  const far = phiddle.part("plot").getByRole("img", { name: /^The signed .* between -32768 and 32767/ });
  await expect(far.locator(".skipped")).toHaveCount(1);

  await phiddle.typeAfter("ret void", " nonsense");
  await expect(phiddle.part("loops")).toContainText("once the errors are fixed");
});

test("bounds can be set and travel in the link, and the selection is shared", async ({ phiddle, page }) => {
  await phiddle.example("Dependence distances");
  const arrows = phiddle.part("nest").getByRole("img");
  await expect(arrows).toHaveCount(2);
  await expect(phiddle.part("dependences")).toContainText("[1 -1]");

  await phiddle.part("nest").getByRole("button", { name: "%y = load" }).click();
  await expect(phiddle.part("selection")).toContainText("%y");
  await phiddle.line("%x = load").getByText("load").click();
  await expect(phiddle.part("loops").getByRole("heading")).toContainText("%x = load");

  await page.getByLabel("%rows").fill("two");
  await expect(phiddle.part("loops").getByRole("alert")).toHaveText("two is not an integer");
  await page.getByLabel("%rows").fill("2");
  await expect(arrows).toHaveCount(1);

  const link = await phiddle.share();
  await phiddle.example("A first look");
  await expect(phiddle.part("loops")).toBeHidden();
  await page.goto(link);
  await expect(page.getByLabel("%rows")).toHaveValue("2");
  await expect(arrows).toHaveCount(1);
});

test("one click takes -O0 input to SSA form, past optnone", async ({ phiddle }) => {
  await phiddle.example("A subscript that wraps");
  await phiddle.paste(UNOPTIMISED);
  await phiddle.button("Apply mem2reg").click();
  await expect(phiddle.part("nest")).toContainText("trip count 10");
  await expect(phiddle.part("nest")).toContainText("signed: monotonic");
  await expect(phiddle.button("Apply mem2reg")).toBeHidden();
});

test("hundreds of accesses come a page at a time", async ({ phiddle }) => {
  const access = (_: unknown, k: number) =>
    `  %p${String(k)} = getelementptr [1 x i8], ptr %a, i64 %i, i64 ${String(k)}\n  store i8 0, ptr %p${String(k)}`;
  await phiddle.paste(counting(Array.from({ length: 600 }, access).join("\n"), "1000"));
  await phiddle.button("Loops").click();
  await expect(phiddle.part("nest").locator(".access")).toHaveCount(99);
  await phiddle.button("Later rows").click();
  await phiddle.part("nest").getByRole("button", { name: "ptr %p120" }).click();
  await expect(phiddle.part("loops").getByRole("heading")).toContainText("#120");
});
