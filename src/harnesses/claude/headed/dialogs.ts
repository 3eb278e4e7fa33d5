import type { BridgeEvent } from '../../bridge.js';
import { describeTool } from '../tools.js';
import type { HookOf, Status } from '../payloads.js';

// The status file and the hook of one permission request come a moment apart, in either order.
const SKEW_MS = 1500;
const PERMISSION = 'permission prompt';
/** These need more of an answer than yes or no. */
const QUESTIONS = ['AskUserQuestion', 'ExitPlanMode'];
const DETAILS = new Map([
  [PERMISSION, 'asks for a permission'],
  ['input needed', 'asks a question'],
]);

interface Request {
  title: string;
  /** Whether the host knows of it. */
  listed: boolean;
  bySubagent: boolean;
  /** The spell of waiting in which its dialog showed. */
  shownIn?: number;
  timer?: NodeJS.Timeout;
}

/** What Claude waits on a person for: approvals, which Nexus can answer too, and other dialogs. */
export class Dialogs {
  readonly #requests = new Map<string, Request>();
  #status: Status | undefined;
  #detail: string | null = null;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly emit: (event: BridgeEvent) => void,
    private readonly answerHook: (key: string, allow?: boolean) => void,
  ) {}

  get open(): boolean {
    return this.#status?.status === 'waiting' || this.#anyListed();
  }

  request(key: string, hook: HookOf<'PermissionRequest'>): void {
    if (QUESTIONS.includes(hook.tool_name)) return this.answerHook(key);
    const { name, title } = describeTool(key, hook.tool_name, hook.tool_input);
    const bySubagent = hook.agent_id !== undefined;
    const request: Request = { title: title === name ? name : `${name}: ${title}`, listed: false, bySubagent };
    this.#requests.set(key, request);
    // A background subagent shows no dialog while our hook runs. The person at the terminal must not be shut out.
    if (bySubagent) request.timer = setTimeout(() => this.answer(key), SKEW_MS);
    else this.#list(key, request);
  }

  /** With no decision, it only lets the hook go. */
  answer(key: string, allow?: boolean): void {
    const request = this.#requests.get(key);
    if (!request) return;
    this.#requests.delete(key);
    clearTimeout(request.timer);
    this.answerHook(key, allow);
    if (request.listed) this.emit({ type: 'approval_closed', key });
    this.#review();
  }

  update(status: Status | undefined): void {
    this.#status = status;
    const spell = status?.status === 'waiting' ? (status.statusUpdatedAt ?? 0) : undefined;
    for (const [key, request] of this.#requests) {
      // An answer at the terminal does not end the hook. It shows only as the end of the waiting.
      if (request.shownIn !== undefined && request.shownIn !== spell) this.answer(key);
      else if (spell !== undefined && status?.waitingFor === PERMISSION) {
        request.shownIn = spell;
        this.#list(key, request);
      }
    }
    this.#review();
  }

  /** The host closes every approval with the turn, but one of a subagent or of the next turn is still open. */
  turnEnded(nextHasBegun: boolean): void {
    for (const [key, { bySubagent, listed, title }] of this.#requests) {
      if (!bySubagent && !nextHasBegun) this.answer(key);
      else if (listed) this.emit({ type: 'approval', key, asked: { kind: 'permission', title } });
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
    if (this.#unexplainedWait() === PERMISSION) this.#timer ??= setTimeout(() => this.report(), SKEW_MS);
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
    if (!request.listed) this.emit({ type: 'approval', key, asked: { kind: 'permission', title: request.title } });
    request.listed = true;
  }
}
