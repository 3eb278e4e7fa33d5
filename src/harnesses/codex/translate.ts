import * as z from 'zod';
import type { Usage } from '../../protocol/row.js';
import type { BridgeEvent, TurnEnd } from '../bridge.js';
import { planEntry } from '../shared/tools.js';
import { itemCompleted, itemStarted } from './items.js';

const LIMIT_ERROR = /^(usage|rate|\w+Spend)LimitExceeded$/;
const LATEST_SECOND = 8.64e12;

const failure = z.object({
  message: z.string().catch('Codex gave no reason.'),
  codexErrorInfo: z.unknown().optional(),
});
const httpFailure = z.record(z.string(), z.object({ httpStatusCode: z.number().nullish() }));
const turn = z.object({ id: z.string(), status: z.string().catch(''), error: failure.nullish().catch(null) });
const tokens = z.object({ inputTokens: z.number(), outputTokens: z.number(), cachedInputTokens: z.number().catch(0) });
const window = z
  .object({ usedPercent: z.number(), resetsAt: z.number().min(0).max(LATEST_SECOND) })
  .nullish()
  .catch(null);

const on = <const M extends string[], P extends z.ZodRawShape>(
  methods: M,
  params: P,
): z.ZodObject<{ method: z.ZodLiteral<M[number]>; params: z.ZodObject<P> }> =>
  z.object({ method: z.literal(methods), params: z.object(params) });

const notification = z.discriminatedUnion('method', [
  on(['turn/started'], { turn }),
  on(['turn/completed'], { turn }),
  on(['item/started', 'item/completed'], { turnId: z.string(), item: z.unknown() }),
  on(['item/agentMessage/delta', 'item/plan/delta'], { delta: z.string() }),
  on(['item/reasoning/summaryTextDelta', 'item/reasoning/textDelta'], { delta: z.string() }),
  on(['turn/plan/updated'], { plan: z.array(z.object({ step: z.string(), status: z.string() })) }),
  on(['thread/tokenUsage/updated'], { tokenUsage: z.object({ total: tokens, last: tokens }) }),
  on(['account/rateLimits/updated'], { rateLimits: z.object({ primary: window, secondary: window }) }),
  on(['error'], { willRetry: z.literal(true), error: failure }),
]);

/** What has to be remembered between the notifications of one thread. */
export interface ThreadMemory {
  /** The turn that is running. */
  turnId?: string;
  endedTurns: Set<string>;
  usage?: Usage;
  totalTokens?: number;
  resetsAt?: string;
}

/** The events in one notification about the agent's thread; none for one that is unknown. */
export function translate(call: unknown, memory: ThreadMemory): BridgeEvent[] {
  const { data } = notification.safeParse(call);
  switch (data?.method) {
    case undefined:
      return [];
    case 'turn/started':
      memory.turnId = data.params.turn.id;
      memory.usage = undefined;
      return [{ type: 'turn_start' }];
    case 'turn/completed':
      memory.turnId = undefined;
      memory.endedTurns.add(data.params.turn.id);
      return [{ type: 'turn_end', ...endOf(data.params.turn, memory), usage: memory.usage }];
    case 'item/started':
    case 'item/completed':
      // A command outlives an interrupt, and reports back during some later turn.
      if (memory.endedTurns.has(data.params.turnId)) return [];
      return data.method === 'item/started' ? itemStarted(data.params.item) : itemCompleted(data.params.item);
    case 'item/agentMessage/delta':
    case 'item/plan/delta':
      return [{ type: 'chunk', of: 'text', text: data.params.delta }];
    case 'item/reasoning/summaryTextDelta':
    case 'item/reasoning/textDelta':
      return [{ type: 'chunk', of: 'thinking', text: data.params.delta }];
    case 'turn/plan/updated':
      return [{ type: 'plan', entries: data.params.plan.map(({ step, status }) => planEntry(step, status)) }];
    case 'thread/tokenUsage/updated':
      addUsage(data.params.tokenUsage, memory);
      return [];
    case 'account/rateLimits/updated': {
      const resets = Object.values(data.params.rateLimits).flatMap((each) =>
        each && each.usedPercent >= 100 ? each.resetsAt : [],
      );
      memory.resetsAt = resets.length > 0 ? new Date(Math.max(...resets) * 1000).toISOString() : undefined;
      return [];
    }
    case 'error':
      return [{ type: 'notice', text: `Codex is trying again: ${data.params.error.message}` }];
  }
}

function endOf({ status, error }: z.infer<typeof turn>, { resetsAt }: ThreadMemory): TurnEnd {
  if (status !== 'failed') return { outcome: status === 'interrupted' ? 'interrupted' : 'completed' };
  const limit = isLimit(error?.codexErrorInfo) ? { resetsAt: resetsAt ?? null } : undefined;
  return { outcome: 'failed', error: error?.message, limit };
}

function isLimit(info: unknown): boolean {
  if (typeof info === 'string') return LIMIT_ERROR.test(info);
  return Object.values(httpFailure.safeParse(info).data ?? {}).some(({ httpStatusCode }) => httpStatusCode === 429);
}

function addUsage({ total, last }: Record<'total' | 'last', z.infer<typeof tokens>>, memory: ThreadMemory): void {
  const totalTokens = total.inputTokens + total.outputTokens;
  // After a failed request, Codex repeats the figures of the one before.
  if (totalTokens === memory.totalTokens) return;
  memory.totalTokens = totalTokens;
  const { inputTokens = 0, outputTokens = 0, cachedTokens = 0 } = memory.usage ?? {};
  memory.usage = {
    inputTokens: inputTokens + last.inputTokens - last.cachedInputTokens,
    outputTokens: outputTokens + last.outputTokens,
    cachedTokens: cachedTokens + last.cachedInputTokens,
  };
}
