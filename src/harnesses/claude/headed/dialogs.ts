import type { Answer } from '../../../protocol/request.js';
import type { BridgeEvent } from '../../bridge.js';
import type { HookOf, Status } from '../payloads.js';
import { readRequest, type Decision, type HookRequest } from './decisions.js';

// The status file and the hook of one permission request come a moment apart, in either order.
const SKEW_MS = 1500;
const PERMISSION = 'permission prompt';
const QUESTION = 'input needed';
const DETAILS = new Map([
  [PERMISSION, 'asks for a permission'],
  [QUESTION, 'asks a question'],
]);

interface Request extends HookRequest {
  /** Whether the host knows of it. */
  listed: boolean;
  bySubagent: boolean;
  /** The spell of waiting in which its dialog showed. */
  shownIn?: number;
  timer?: NodeJS.Timeout;
}

/** What Claude waits on a person for: requests, which Nexus can answer too, and other dialogs. */
export class Dialogs {
  readonly #requests = new Map<string, Request>();
  #status: Status | undefined;
  #inTurn = false;
  #detail: string | null = null;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly emit: (event: BridgeEvent) => void,
    private readonly answerHook: (key: string, decision?: Decision) => void,
  ) {}

  get open(): boolean {
    return this.#status?.status === 'waiting' || this.#anyListed();
  }

  request(key: string, hook: HookOf<'PermissionRequest'>): void {
    const read = readRequest(hook);
    if (!read) return this.answerHook(key);
    const bySubagent = hook.agent_id !== undefined;
    const request: Request = { ...read, listed: false, bySubagent };
    this.#requests.set(key, request);
    // A background subagent shows no dialog while our hook runs. The person at the terminal must not be shut out.
    if (bySubagent) request.timer = setTimeout(() => this.answer(key), SKEW_MS);
    else this.#list(key, request);
  }

  /** With no answer, it only lets the hook go. */
  answer(key: string, answer?: Answer): void {
    const request = this.#requests.get(key);
    if (!request) return;
    this.#requests.delete(key);
    clearTimeout(request.timer);
    this.answerHook(key, answer && request.decide(answer));
    if (request.listed) this.emit({ type: 'approval_closed', key });
    this.#review();
  }

  update(status: Status | undefined, inTurn = false): void {
    this.#inTurn = inTurn;
    this.#status = status;
    const spell = status?.status === 'waiting' ? (status.statusUpdatedAt ?? 0) : undefined;
    for (const [key, request] of this.#requests) {
      // An answer at the terminal does not end the hook. It shows only as the end of the waiting.
      if (request.shownIn !== undefined && request.shownIn !== spell) this.answer(key);
      else if (
        spell !== undefined &&
        status?.waitingFor === (request.asked.kind === 'question' ? QUESTION : PERMISSION)
      ) {
        request.shownIn = spell;
        this.#list(key, request);
      }
    }
    this.#review();
  }

  /** The host closes every approval with the turn, but one of a subagent or of the next turn is still open. */
  turnEnded(nextHasBegun: boolean): void {
    for (const [key, { bySubagent, listed, asked }] of this.#requests) {
      if (!bySubagent && !nextHasBegun) this.answer(key);
      else if (listed) this.emit({ type: 'approval', key, asked });
    }
  }

  /** Reports an open dialog now, without waiting for a hook that may describe it. */
  report(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const waitingFor = this.#unexplainedWait();
    const what = DETAILS.get(waitingFor ?? '') ?? 'shows a dialog';
    const detail = waitingFor === undefined ? null : `Claude Code ${what}. Attach to answer it.`;
    if (detail !== this.#detail) this.emit({ type: 'dialog', detail: (this.#detail = detail) });
  }

  close(): void {
    clearTimeout(this.#timer);
    for (const { timer } of this.#requests.values()) clearTimeout(timer);
  }

  #review(): void {
    const wait = this.#unexplainedWait();
    // A hook may yet explain it, or the row of a limit that ends the turn.
    if (wait !== undefined && (DETAILS.has(wait) || this.#inTurn))
      this.#timer ??= setTimeout(() => this.report(), SKEW_MS);
    else this.report();
  }

  #unexplainedWait(): string | undefined {
    return this.#status?.status === 'waiting' && !this.#anyListed() ? (this.#status.waitingFor ?? '') : undefined;
  }

  #anyListed(): boolean {
    return [...this.#requests.values()].some(({ listed }) => listed);
  }

  #list(key: string, request: Request): void {
    clearTimeout(request.timer);
    if (!request.listed) this.emit({ type: 'approval', key, asked: request.asked });
    request.listed = true;
  }
}
