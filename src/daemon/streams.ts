/** How a request's items reach whoever made it. */
export interface Streams<Item = unknown> {
  /** Streams a small item that a later one outdates. It is left out for a client that has stopped reading. */
  emit: (item: Item) => void;
  /** Streams items at the client's pace, and lets other requests in between. */
  emitAll: (items: Iterable<Item | undefined>) => Promise<void>;
}
