import type { BridgeEvent } from '../../bridge.js';
import type { Status } from '../payloads.js';

/** How long a Claude that is up, and shows no dialog, may keep a part of the handshake back before a person is told. */
const PATIENCE_MS = 7000;
/** A first prompt that is a slash command starts no turn. */
const FIRST_PROMPT_MS = 5000;

export interface Signs {
  heardHooks: boolean;
  status: Status | undefined;
  hasRelay: boolean;
}

/** Ends a start as `ready`, or says what it lacks. While a first-run dialog is up there is no sign at all. */
export class Handshake {
  #settled = false;
  #blocked = false;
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
    if (!reason && !this.awaitsPrompt) this.#ready();
    else if (!isUp) this.#time(undefined);
    else if (reason) this.#time(reason, () => this.#block(reason), PATIENCE_MS);
    else this.#time('the first prompt', () => this.#ready(), FIRST_PROMPT_MS);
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

  #block(cause: string): void {
    this.#blocked = true;
    this.emit({ type: 'blocked', by: 'handshake', cause });
  }

  #ready(): void {
    this.close();
    if (this.#blocked) this.emit({ type: 'blocked', by: 'handshake', cause: null });
    this.emit({ type: 'ready' });
  }
}

function whatIsMissing({ heardHooks, status, hasRelay }: Signs): string | undefined {
  if (!heardHooks)
    return "Claude Code has not run Nexus's hooks. Look for disableAllHooks or allowManagedHooksOnly in its settings, and for CLAUDE_CODE_SIMPLE or CLAUDE_CODE_SAFE_MODE, then restart the agent.";
  if (!status?.messagingSocketPath)
    return 'Claude Code has opened no inbox for mail. It is off for this account, or by CLAUDE_CODE_HARBOR_KITE=0. A headless agent needs none.';
  if (!hasRelay)
    return "Claude Code has not started Nexus's MCP server. See /mcp, and whether its settings allow the server, then restart the agent.";
  return undefined;
}
