// The little that is read of a thread's file, to tell it from others by a screen.
import * as z from 'zod';
import { linesBackward, linesForward } from '../../../store/lines.js';
import { parseJson } from '../../../system/json.js';
import { listOf, maybe, text } from '../../shared/lenient.js';

const meta = z.object({
  payload: z.object({ forked_from_id: text, source: maybe(z.object({ subagent: z.unknown() })) }),
});
const event = z.object({
  timestamp: z.string(),
  type: z.literal('event_msg'),
  payload: z.object({
    type: z.string(),
    message: text,
    last_agent_message: text,
    item: maybe(z.object({ type: z.string(), content: listOf(z.object({ text: z.string() })) })),
  }),
});

export interface LastTurn {
  /** In epoch milliseconds. */
  startedAt: number;
  prompt: string;
  answer: string;
  hasEnded: boolean;
}

/** Undefined if it has had none. */
export function lastTurnIn(rollout: string): LastTurn | undefined {
  const turn = { prompt: '', answer: '', hasEnded: false };
  for (const line of linesBackward(rollout)) {
    const { timestamp = '', payload } = event.safeParse(parseJson(line.text)).data ?? {};
    if (payload?.type === 'task_started') return { ...turn, startedAt: Date.parse(timestamp) };
    if (payload?.type === 'task_complete' || payload?.type === 'turn_aborted')
      Object.assign(turn, { hasEnded: true, answer: payload.last_agent_message ?? '' });
    if (payload?.type === 'user_message') turn.prompt ||= payload.message ?? '';
    if (payload?.item?.type === 'UserMessage') turn.prompt ||= payload.item.content.map((part) => part.text).join('');
  }
  return undefined;
}

export function descentIn(rollout: string): { isRoot: boolean; forkOf?: string } {
  const [first] = linesForward(rollout);
  const payload = meta.safeParse(parseJson(first?.text ?? '')).data?.payload;
  return { isRoot: payload?.source?.subagent === undefined, forkOf: payload?.forked_from_id };
}
