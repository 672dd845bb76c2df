/** Serves a folder, by default `dist/`, under a sub-path, on a port that is free. */
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import sirv from "sirv";

const PREFIX = "/tools/phiddle/";

export const DIST = fileURLToPath(new URL("../../dist", import.meta.url));

export async function serve(folder = DIST): Promise<{ url: string; close(): void }> {
  // `dev` looks at the folder for each request, so that a test can deploy to it.
  const files = sirv(folder, { dev: true, etag: true });
  const server = createServer((request, response) => {
    if (!request.url?.startsWith(PREFIX)) {
      response.writeHead(404).end();
      return;
    }
    request.url = request.url.slice(PREFIX.length - 1);
    files(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${PREFIX}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
