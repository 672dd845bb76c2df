import { encodeLink, expect, test } from "./phiddle";

const CIRCLE = `define float @area(float %r, i1 %is_known) {
  %square = fmul float %r, %r
  %area = fmul float %square, f0x40490FDB
  %unknown = xor i1 %is_known, true
  %result = select i1 %unknown, float +qnan, float %area
  ret float %result
}`;

test("LLVM 23's literals are read and printed, and a link keeps the pinned version", async ({ phiddle, page }) => {
  await phiddle.paste(CIRCLE);
  await expect(phiddle.part("problems")).toContainText("this module needs LLVM 23");
  await phiddle.is("valid");
  await expect(phiddle.part("cfg-after")).toContainText("f0x40490FDB");

  await page.getByLabel("LLVM version").selectOption("22");
  await phiddle.is("invalid");
  await expect(phiddle.part("problems")).toContainText("LLVM 22 rejects this form of floating-point literal");
  const link = await phiddle.share();
  await page.goto("about:blank");
  await page.goto(link);
  await phiddle.is("invalid");
  await expect(page.getByLabel("LLVM version")).toHaveValue("22");

  await phiddle.button(/^Write 0x400921FB60000000/).click();
  await phiddle.is("valid");
  await expect(phiddle.part("cfg-after")).toContainText("0x7FF8000000000000");
  await page.getByLabel("LLVM version").selectOption("23");
  await expect(phiddle.part("cfg-after")).toContainText("+qnan");
});

test("a link with a target intrinsic waits for the table that checks it", async ({ phiddle, page }) => {
  await phiddle.paste(`define void @spin() {
  call void @llvm.x86.sse2.pause()
  call void @llvm.x86.sse2.lfence(i32 1)
  ret void
}`);
  await expect(phiddle.part("problems")).toContainText("lfence");
  const link = await phiddle.share();
  await page.goto("about:blank");
  await page.goto(link);
  await expect(phiddle.part("problems")).toContainText("@llvm.x86.sse2.lfence cannot have the type void (i32)");
  await expect(phiddle.part("status")).toHaveText("1 error");
});

const FULL_BUILD_CASES: [string, string][] = [
  ["@third = global fp128 0.333", "needs LLVM 23"],
  ["@huge = global float 1.0e99", "overflows"],
  ['define i8 @f() {\n  %x = call i8 asm "", ""()\n  ret i8 %x\n}', "output"],
  ["!list = !{!0}\n!0 = !DIBasicType(tag: DW_TAG_member)", "tag"],
  ["^0 = blockcount: many", "number"],
];

test("the starter core leaves the constructs that it omits to the whole core", async ({ phiddle, page, site }) => {
  for (const [text, expected] of FULL_BUILD_CASES) {
    await page.goto("about:blank");
    await page.goto(`${site}#${encodeLink({ text })}`);
    await expect(phiddle.part("problems")).toContainText(expected);
  }
});
