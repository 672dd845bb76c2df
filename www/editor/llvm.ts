/** Loads the source column and the engine's client when they are first needed. Calls keep their order. */
import type { ToolOutput } from "../engine/messages";
import type { SourceHost, SourceModel } from "./source-column";

let engineClient: Promise<typeof import("./engine-client")> | undefined;
let sourceColumn: Promise<typeof import("./source-column")> | undefined;

export async function runLlvm(args: string[], fileName: string, input: Uint8Array): Promise<ToolOutput | undefined> {
  return (await (engineClient ??= import("./engine-client"))).runLlvm({ arguments: args, fileName, input });
}

export function cancelLlvm(): void {
  engineClient?.then((client) => client.runLlvm()).catch(() => undefined);
}

export async function showSource(model: SourceModel, host: SourceHost): Promise<void> {
  (await (sourceColumn ??= import("./source-column"))).showSource(model, host);
}
