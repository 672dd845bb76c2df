/** What `cargo xtask bench` asks to have timed, and the way back to it. */
import { appendFileSync, statSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** The path of a file of the checkout. */
export const own = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** The large modules. */
export const PROGRAMS: string[] = process.env.PHIDDLE_PROGRAMS?.split("\n") ?? [];

/** A module of about 3 MB that ends in the function of `typing.ll`. */
export const TYPING_MODULE = process.env.PHIDDLE_TYPING_MODULE;

/** Whether a program is small enough to be sure of fitting in a link. */
export const fitsInLink = (path: string): boolean => statSync(path).size < 5_000_000;

/** Reports how many milliseconds some work took on a file. */
export function report(work: string, path: string, milliseconds: number): void {
  const line = `${work}\t${path}\t${milliseconds}\n`;
  if (process.env.PHIDDLE_FIGURES) appendFileSync(process.env.PHIDDLE_FIGURES, line);
  else process.stdout.write(line);
}
