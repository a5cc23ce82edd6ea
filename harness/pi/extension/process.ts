// What belongs to Pi's process, and so outlives /reload and every conversation.

interface Shared {
  /** Whether a copy of this extension speaks for the process. */
  taken: boolean;
}

const scope: typeof globalThis & { panetalkShared?: Shared } = globalThis;

export const shared: Shared = (scope.panetalkShared ??= { taken: false });
