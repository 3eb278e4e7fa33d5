import type { Asked } from '../../protocol/request.js';
import type { BridgeEvent } from '../bridge.js';
import { readApproval, readClarify, request, type Request } from './requests.js';

/** One that Nexus can answer. */
export interface Answerable {
  key: string;
  kind: string;
  request: Request;
  asked: Asked;
}

/** One that only the TUI can. */
interface Dialog {
  key: string;
  kind: string;
  detail: string;
}

const SECRETS = /^(sudo|secret|vault\.)/;
const AMBIGUOUS = 'Hermes asks about several commands at once';

/**
 * What the backend is waiting to hear from the person. Up to 0.20 it asks with events, and says nothing when a
 * question is over. Later it sends requests, and withdraws them.
 */
export class Questions {
  #open: (Answerable | Dialog)[] = [];
  #shown: { approvals: Answerable[]; dialog: string | null } = { approvals: [], dialog: null };
  #asked = 0;

  get isEmpty(): boolean {
    return this.#open.length === 0;
  }

  ask(kind: string, payload: unknown, takesReason: boolean): BridgeEvent[] {
    const { data } = request.safeParse(payload);
    if (!data) return [];
    const key = data.id || data.request_id || `question-${++this.#asked}`;
    const asked = kind === 'approval' ? readApproval(data) : readClarify(data);
    if (SECRETS.test(kind)) this.#open.push({ key, kind, detail: `Hermes asks for ${secretIn(kind, data)}` });
    else if (asked && isAnswerable(kind, data))
      this.#open.push({ key, kind, request: data, asked: { ...asked, takesReason } });
    else if (asked) this.#open.push({ key, kind, detail: `Hermes asks: ${asked.title}` });
    return this.#show();
  }

  /** Undefined unless Nexus may answer it now. */
  find(key: string): Answerable | undefined {
    return this.#shown.approvals.find((each) => each.key === key);
  }

  close(key: string): BridgeEvent[] {
    this.#open = this.#open.filter((each) => each.key !== key);
    return this.#show();
  }

  /** The TUI's `<kind>.respond` goes to the oldest of its kind. */
  closeOldest(kind: string): BridgeEvent[] {
    return this.close(this.#open.find((each) => each.kind === kind)?.key ?? '');
  }

  /** An approval with no id has timed out. All wait equally long, so it is the oldest. */
  expire(): BridgeEvent[] {
    return this.close(this.#answerable.find(isNameless)?.key ?? '');
  }

  closeAll(except?: 'approval'): BridgeEvent[] {
    this.#open = this.#open.filter(({ kind }) => kind === except);
    return this.#show();
  }

  get #answerable(): Answerable[] {
    return this.#open.filter((each) => 'asked' in each);
  }

  #show(): BridgeEvent[] {
    // With no id, an answer goes to the oldest that Hermes still holds, and that one may have timed out unseen.
    const nameless = this.#answerable.filter(isNameless);
    const ambiguous = nameless.length > 1 ? nameless : [];
    const approvals = this.#answerable.filter((each) => !ambiguous.includes(each));
    const commands = ambiguous.map(({ request }) => request.command).join('; ');
    const several = ambiguous.length > 0 ? `${AMBIGUOUS}: ${commands}` : null;
    const dialog = this.#open.find((each) => 'detail' in each)?.detail ?? several;
    const before = this.#shown;
    this.#shown = { approvals, dialog };
    return [
      ...approvals
        .filter((each) => !before.approvals.includes(each))
        .map(({ key, asked }) => ({ type: 'approval', key, asked }) as const),
      ...(dialog === before.dialog ? [] : [{ type: 'dialog', detail: dialog } as const]),
      ...before.approvals
        .filter((each) => !approvals.includes(each))
        .map(({ key }) => ({ type: 'approval_closed', key }) as const),
    ];
  }
}

/** `clarify.respond` takes one answer, so several questions need a request to respond to. */
function isAnswerable(kind: string, { id, request_id, questions }: Request): boolean {
  return kind === 'approval' || (kind === 'clarify' && Boolean(id || (request_id && questions.length === 0)));
}

function isNameless({ request }: Answerable): boolean {
  return !request.id && !request.request_id;
}

function secretIn(kind: string, { env_var }: Request): string {
  return kind === 'sudo' ? 'the password for sudo' : (env_var ?? 'a password or a key');
}
