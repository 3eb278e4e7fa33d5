// What each key does to the request on screen.
import type { Agent } from '../../protocol/agent.js';
import { labelOf } from '../../protocol/names.js';
import type { AgentRequest, Reply } from '../../protocol/request.js';
import { replyFromLine } from '../../text/replies.js';
import { isNumbered } from '../../text/requests.js';
import { edited, textOf } from './draft.js';
import type { Key } from './keyboard.js';
import type { Outcome, Seen } from './keys.js';
import { readingOf, withRefusal, type Responding, type State } from './state.js';

type Shown = NonNullable<Seen['request']>;

export const REQUEST_KEY = /^[yAnNa1-9]$/;

export function onRequest(state: State, agent: Agent, key: string, shown: Shown | undefined): Outcome {
  const refuse = (text: string): Outcome => ({ state: withRefusal(state, text) });
  if (shown?.sessionId !== agent.sessionId) return refuse(`No request of ${labelOf(agent)} is on screen.`);
  const { asked: request } = shown;
  const line = (kind: Responding['kind'], before = ''): Outcome => ({
    state: { ...state, mode: { kind, to: agent, request, draft: { before, after: '' } } },
  });
  if (key === 'n') return { state, action: { type: 'deny', agent, request } };
  if (key === 'N') return line('reason');

  const question = request.questions?.[shown.question];
  if (key === 'y' || key === 'A') {
    if (question) return refuse('This is a question. Choose by number, or answer with a.');
    if (shown.below > 0) return refuse('There is more of this request. Read to its end with space first.');
    if (key === 'A' && !request.always) return refuse('Its harness has no grant for this. y approves it once.');
    return { state, action: { type: 'approve', agent, request, always: key === 'A' } };
  }
  if (!question) return refuse('This is no question. y approves it, and n denies it.');
  // The next question has not been drawn yet.
  if (readingOf(state, request).replies.length !== shown.question) return { state };
  if (key === 'a') return line('answer');
  const { options, multiple } = question;
  if (multiple || options.length === 0 || options.length > 9 || !isNumbered(question)) return line('answer', key);
  const label = options[Number(key) - 1]?.label;
  return label === undefined ? refuse(`There is no option ${key}.`) : withReply(state, agent, request, [label]);
}

export function inResponse(state: State, line: Responding, key: Key): Outcome {
  const { kind, to: agent, request, draft } = line;
  const left: State = { ...state, mode: { kind: 'list' } };
  if (key.name === 'escape') return { state: left };
  if (key.name !== 'enter') return { state: { ...state, mode: { ...line, draft: edited(draft, key) } } };
  const text = textOf(draft).trim();
  if (!text) return { state };
  if (kind === 'reason') return { state: left, action: { type: 'deny', agent, request, reason: text, line } };
  const question = request.questions?.[readingOf(state, request).replies.length];
  if (!question) return { state: left };
  const read = replyFromLine(question, text);
  return 'reply' in read
    ? withReply(left, agent, request, read.reply, line)
    : { state: withRefusal(state, read.refusal) };
}

/** Undefined where the request fits, or has no more in that direction. */
export function pageRequest(state: State, shown: Shown | undefined, direction: 1 | -1): State | undefined {
  if (!shown || (direction > 0 ? shown.below : shown.top) === 0) return undefined;
  const top = Math.max(0, shown.top + direction * Math.max(1, shown.page));
  return { ...state, reading: { ...readingOf(state, shown.asked), top } };
}

/** Its questions are answered together, once the last has its reply. */
function withReply(state: State, agent: Agent, request: AgentRequest, reply: Reply, line?: Responding): Outcome {
  const replies = [...readingOf(state, request).replies, reply];
  if (replies.length < (request.questions?.length ?? 0))
    return { state: { ...state, reading: { id: request.id, top: 0, replies } } };
  return { state, action: { type: 'answer', agent, request, replies, line } };
}
