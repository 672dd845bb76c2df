/** The bundle's entry point. Rust finds the exports of `index.ts` under one global name. */
import * as PhiddleEditor from "./index";

Object.assign(globalThis, { PhiddleEditor });
