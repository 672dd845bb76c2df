import AxeBuilder from "@axe-core/playwright";
import { Phiddle, expect, test } from "./phiddle";

const ENDLESS = `@count = global i64 0
declare i32 @pthread_create(ptr, ptr, ptr, ptr)

define ptr @work(ptr %unused) {
entry:
  br label %outer
outer:
  %old = atomicrmw add ptr @count, i64 1 seq_cst
  br label %inner
inner:
  %i = phi i32 [ 0, %outer ], [ %next, %inner ]
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, 3000
  br i1 %more, label %inner, label %outer
}

define i32 @main() {
  %thread = alloca i64
  call i32 @pthread_create(ptr %thread, ptr null, ptr @work, ptr null)
  ret i32 0
}
`;

test("a failing schedule is replayed from a link, in step with the IR and the graph", async ({ phiddle, page, browser }) => {
  await phiddle.example("A lost update");
  await expect(phiddle.part("verdict")).toContainText("Fail: __VERIFIER_assert failed");
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  const steps = (it: Phiddle) => it.part("lanes").getByRole("button", { name: /^Step/ });
  const found = await steps(phiddle).allTextContents();
  await steps(phiddle).filter({ hasText: "writes 1 to @count" }).first().click();
  await expect(phiddle.part("editor").locator('[data-run~="next"]')).toContainText("store atomic");
  const link = await phiddle.share();

  const other = new Phiddle(await (await browser.newContext()).newPage());
  await other.page.goto(link);
  await expect(steps(other)).toHaveText(found);
  await expect(other.part("lanes").locator("[aria-current]")).toHaveText("writes 1 to @count");
  await expect(other.part("editor").locator('[data-run~="next"]')).toContainText("store atomic");
  await expect(other.part("cfg-before").locator('[data-run~="next"]')).toContainText("store atomic");
  await expect(other.part("moment")).toContainText("@count1");
  await other.button("Previous transition").click();
  await expect(other.part("editor").locator('[data-run~="next"]')).toContainText("load atomic");
  await expect(other.part("moment")).toContainText("@count0");
  await other.button("To the end").click();
  await expect(other.part("editor").locator('[data-run~="next"]')).toContainText("@__VERIFIER_assert");
  await expect(other.part("ending")).toContainText("__VERIFIER_assert failed");
});

test("threads are scheduled by hand, and that schedule travels too", async ({ phiddle, browser }) => {
  await phiddle.example("A weak exchange");
  await expect(phiddle.part("lanes")).toContainText("fails spuriously");
  await phiddle.button("Manual schedule").click();
  await phiddle.button("Next: thread 0 changes @cell from 0 to 1").click();
  await phiddle.button("Next: thread 0 ends the program with i32 0").click();
  await expect(phiddle.part("ending")).toHaveText("The program ends with status 0.");

  const other = new Phiddle(await (await browser.newContext()).newPage());
  await other.page.goto(await phiddle.share());
  await expect(other.part("ending")).toHaveText("The program ends with status 0.");
  await other.button("Show the failure").click();
  await expect(other.part("ending")).toContainText("Aborted");
});

test("a lock passes, also once it is lowered, and fails when it is broken", async ({ phiddle, page }) => {
  await phiddle.example("A spin lock");
  const verdict = phiddle.part("verdict");
  await expect(verdict).toContainText("Pass: no interleaving fails under sequential consistency.");
  await expect(verdict).toContainText("acquire (1 instruction)");
  await phiddle.pick("add-pass", "lower-cmpxchg");
  for (const move of [/thread 0 starts/, /thread 1 reads 0 from @lock/]) await phiddle.button(move).click();
  await expect(phiddle.part("after").locator('[data-run~="next"]')).toContainText("phiddle.load.exclusive");
  await expect(verdict).toContainText("Pass");

  await phiddle.line("store atomic i32 0").click();
  await page.keyboard.press("Home");
  await page.keyboard.type(";");
  await expect(verdict).toContainText("Fail: no thread can terminate");

  await phiddle.example("The ABA problem");
  await expect(phiddle.part("lanes")).toContainText("changes @top from @a to @b");
  await expect(verdict).toContainText("Fail: __VERIFIER_assert failed");
});

test("an endless search shows its progress, lets the user type, and stops", async ({ phiddle }) => {
  await phiddle.paste(ENDLESS);
  await phiddle.button("Threads").click();
  await expect(phiddle.part("threads")).toContainText(/\d,\d{3} states/);
  await phiddle.typeAfter("%next = add", " oops");
  await phiddle.is("invalid");
  await expect(phiddle.part("threads")).toContainText("once the errors are fixed");
  await phiddle.paste(ENDLESS);
  await phiddle.button("Stop").click();
  await expect(phiddle.part("verdict")).toContainText("Unknown: no failure was found, but the search was stopped.");
  await phiddle.button("Go on").click();
  await expect(phiddle.part("verdict")).toContainText("Searching…");
});
