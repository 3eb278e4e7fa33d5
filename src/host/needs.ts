import type { Approval } from '../protocol/agent.js';
import { newId } from '../protocol/ids.js';
import { LIMITS } from '../protocol/limits.js';
import type { AgentRequest, Asked } from '../protocol/request.js';
import { clip, oneLine, visible } from '../text/strings.js';

const DETAIL_LENGTH = 500;
/** Nothing says when these blocks end, so they last until a turn completes or a person asks for another try. */
const UNTIL_RETRIED = ['login', 'silence'];

export function asDetail(text: string): string {
  return oneLine(clip(text, DETAIL_LENGTH));
}

/** What an agent needs a person for. */
export class Needs {
  /** By the bridge's key. */
  readonly requests = new Map<string, AgentRequest>();
  dialog: string | null = null;
  /** The cause of each thing that keeps mail out, by name. */
  readonly blocks = new Map<string, string>();

  /** What holds the harness itself up, in words. A block does not: a person can still type a turn. */
  get question(): string | null {
    const [request] = this.requests.values();
    if (!request) return this.dialog;
    return `${request.kind === 'question' ? 'asks' : 'approve or deny'}: ${request.title}`;
  }

  get approvals(): Approval[] {
    return [...this.requests.values()].flatMap(({ id, kind, title }) => (kind === 'question' ? [] : { id, title }));
  }

  ask(key: string, asked: Asked): void {
    const [command, diff, text] = [asked.command, asked.diff, asked.text].map(
      (whole) => whole && clip(whole, LIMITS.requestTextLength),
    );
    const id = this.requests.get(key)?.id ?? newId('a');
    this.requests.set(key, { id, ...asked, title: asDetail(visible(asked.title)), command, diff, text });
  }

  retry(): void {
    for (const name of UNTIL_RETRIED) this.blocks.delete(name);
  }
}
