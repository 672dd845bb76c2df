/** The storage interfaces that `web-sys` has only as unstable, or that an insecure context lacks. */

/** Settles once the locks released so far are free again. */
let pendingReleases: Promise<unknown> = Promise.resolve();

/** An exclusive Web Lock, which is granted at once or not at all. */
export class WebLock {
  readonly isGranted: Promise<boolean>;
  private readonly released = Promise.withResolvers<undefined>();
  private readonly ended: Promise<unknown>;

  constructor(name: string) {
    const { promise, resolve } = Promise.withResolvers<boolean>();
    this.isGranted = promise;
    const hold = (lock: Lock | null): Promise<undefined> => {
      resolve(lock !== null);
      return this.released.promise;
    };
    this.ended = pendingReleases
      .then(() => navigator.locks.request(`phiddle.${name}`, { ifAvailable: true }, hold))
      .catch(() => {
        resolve(false);
      });
  }

  release(): void {
    this.released.resolve(undefined);
    pendingReleases = Promise.all([pendingReleases, this.ended]);
  }
}

let hasRequestedPersistence = false;

/** Asks the browser, once for each page load, not to evict the site's storage. */
export function requestPersistence(): void {
  if (hasRequestedPersistence || !isSecureContext) return;
  hasRequestedPersistence = true;
  navigator.storage.persist().catch(() => false);
}
