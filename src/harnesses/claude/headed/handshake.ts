import type { BridgeEvent } from '../../bridge.js';
import type { Status } from './payloads.js';

/** How long a Claude that is up, and shows no dialog, may keep a part of the handshake back. */
const PATIENCE_MS = 45_000;
/** A first prompt that is a slash command starts no turn. */
const FIRST_PROMPT_MS = 5000;

export interface Signs {
  heardHooks: boolean;
  status: Status | undefined;
  hasRelay: boolean;
}

/** Ends a start as `ready` or `broken`. While a first-run dialog is up there is no sign at all, and it just waits. */
export class Handshake {
  #settled = false;
  #timer: NodeJS.Timeout | undefined;
  #timing: string | undefined;

  constructor(
    private readonly emit: (event: BridgeEvent) => void,
    private awaitsPrompt: boolean,
  ) {}

  turnStarted(): void {
    this.awaitsPrompt = false;
  }

  update(signs: Signs): void {
    if (this.#settled) return;
    const reason = whatIsMissing(signs);
    const isUp = (signs.heardHooks || signs.status !== undefined) && signs.status?.status !== 'waiting';
    if (!reason && !this.awaitsPrompt) this.#settle({ type: 'ready' });
    else if (!isUp) this.#time(undefined);
    else if (reason) this.#time(reason, () => this.#settle({ type: 'broken', reason }), PATIENCE_MS);
    else this.#time('the first prompt', () => this.#settle({ type: 'ready' }), FIRST_PROMPT_MS);
  }

  close(): void {
    this.#settled = true;
    clearTimeout(this.#timer);
  }

  /** The clock starts again only when something else is awaited. */
  #time(awaited: string | undefined, onTimeUp?: () => void, ms?: number): void {
    if (awaited === this.#timing) return;
    this.#timing = awaited;
    clearTimeout(this.#timer);
    this.#timer = onTimeUp && setTimeout(onTimeUp, ms);
  }

  #settle(event: BridgeEvent): void {
    this.close();
    this.emit(event);
  }
}

function whatIsMissing({ heardHooks, status, hasRelay }: Signs): string | undefined {
  if (!heardHooks) return "Claude Code did not run Nexus's hooks. Check its settings for disableAllHooks.";
  if (!status?.messagingSocketPath) return 'Claude Code opened no inbox for messages. Update it, then try again.';
  if (!hasRelay) return "Claude Code did not start Nexus's MCP server. Check whether its settings allow the server.";
  return undefined;
}
