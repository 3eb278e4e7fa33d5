import type { Approval } from '../protocol/agent.js';
import { newId } from '../protocol/ids.js';
import { clip, oneLine } from '../text/strings.js';

const DETAIL_LENGTH = 500;
/** Nothing says when these blocks end, so they last until a turn completes or a person asks for another try. */
const UNTIL_RETRIED = ['login', 'silence'];

export function asDetail(text: string): string {
  return oneLine(clip(text, DETAIL_LENGTH));
}

/** What an agent needs a person for. */
export class Needs {
  /** By the bridge's key. */
  readonly approvals = new Map<string, Approval>();
  dialog: string | null = null;
  /** The cause of each thing that keeps mail out, by name. */
  readonly blocks = new Map<string, string>();

  /** What holds the harness itself up, in words. A block does not: a person can still type a turn. */
  get question(): string | null {
    const [approval] = this.approvals.values();
    return approval ? `approve or deny: ${approval.title}` : this.dialog;
  }

  ask(key: string, title: string): void {
    this.approvals.set(key, { id: this.approvals.get(key)?.id ?? newId('a'), title: asDetail(title) });
  }

  retry(): void {
    for (const name of UNTIL_RETRIED) this.blocks.delete(name);
  }
}
