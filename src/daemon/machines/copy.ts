import type { FarEntry } from '../../protocol/link-api.js';
import { LIMITS } from '../../protocol/limits.js';

/** A machine's agents, as it last told of them. */
export class Copy {
  readonly #entries = new Map<string, { entry: FarEntry; json: string }>();
  #length = 0;

  constructor(entries: FarEntry[]) {
    for (const entry of entries) this.put(entry);
  }

  /** It holds more than any sound machine would send. */
  get isOverfull(): boolean {
    // While a new link gives its first account, agents that have gone are still here.
    return this.#entries.size > 2 * LIMITS.agents || this.#length > LIMITS.queuedBytes;
  }

  get size(): number {
    return this.#entries.size;
  }

  all(): FarEntry[] {
    return Array.from(this.#entries.values(), ({ entry }) => entry);
  }

  get(sessionId: string): FarEntry | undefined {
    return this.#entries.get(sessionId)?.entry;
  }

  /** By a name, a session id, or a prefix that only one id has. */
  find(wanted: string): FarEntry | undefined {
    const all = this.all();
    const exact = this.get(wanted) ?? all.find(({ agent }) => agent.name === wanted);
    const [only, another] = all.filter(({ agent }) => wanted.startsWith('s_') && agent.sessionId.startsWith(wanted));
    return exact ?? (another ? undefined : only);
  }

  /** Says whether that changed anything. */
  put(entry: FarEntry): boolean {
    const { sessionId } = entry.agent;
    const [json, before = ''] = [JSON.stringify(entry), this.#entries.get(sessionId)?.json];
    this.#length += json.length - before.length;
    this.#entries.set(sessionId, { entry, json });
    return json !== before;
  }

  delete(sessionId: string): boolean {
    this.#length -= this.#entries.get(sessionId)?.json.length ?? 0;
    return this.#entries.delete(sessionId);
  }
}
