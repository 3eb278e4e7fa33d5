import * as z from 'zod';
import type { BridgeEvent } from '../bridge.js';
import { planEntry } from '../shared/tools.js';
import { endOf, failure, turn, type Omens } from './endings.js';
import { itemCompleted, itemStarted } from './items.js';

const LATEST_SECOND = 8.64e12;

const tokens = z.object({ inputTokens: z.number(), outputTokens: z.number(), cachedInputTokens: z.number().catch(0) });
const window = z
  .object({ usedPercent: z.number(), resetsAt: z.number().min(0).max(LATEST_SECOND) })
  .nullish()
  .catch(null);
const hookRun = z.object({
  eventName: z.string(),
  status: z.enum(['blocked', 'stopped']),
  sourcePath: z.string().catch('its settings'),
  entries: z.array(z.object({ text: z.string() })).catch([]),
});
const modelOutput = z.object({ type: z.enum(['agentMessage', 'reasoning', 'plan']) });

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
  on(['thread/goal/updated', 'thread/goal/cleared'], {
    goal: z.object({ objective: z.string(), status: z.string() }).nullish(),
  }),
  on(['thread/settings/updated'], { threadSettings: z.object({ model: z.string() }) }),
  on(['model/rerouted'], { toModel: z.string() }),
  on(['hook/completed'], { run: hookRun }),
  on(['error'], { willRetry: z.literal(true), error: failure }),
]);

/** What has to be remembered between the notifications of one thread. */
export interface ThreadMemory extends Omens {
  /** The turn that is running. */
  turnId?: string;
  endedTurns: Set<string>;
  totalTokens?: number;
  /** It was resumed, and the model has done nothing since. Any figure is then of an earlier request. */
  hasOnlyHistory?: boolean;
  /** The objective that Codex starts turns for by itself, while it does. */
  goal?: string;
  /** A limit has stopped the goal, and Codex never takes it up by itself. */
  isGoalCut?: boolean;
  /** Whether the latest turn has had a prompt. */
  prompted?: boolean;
}

/** The events in one notification about the agent's thread; none for one that is unknown. */
export function translate(call: unknown, memory: ThreadMemory): BridgeEvent[] {
  const events = eventsIn(notification.safeParse(call).data, memory);
  if (events.some(({ type }) => type === 'input' || type === 'confirmed')) memory.prompted = true;
  const isAtWork = events.some(({ type }) => type === 'chunk' || type === 'prose' || type === 'tool_start');
  if (isAtWork || events.some(({ type }) => type === 'plan')) memory.hasOnlyHistory = false;
  if (!isAtWork || memory.prompted || !memory.goal) return events;
  // Codex does not echo the prompts of its goal loop.
  memory.prompted = true;
  return [{ type: 'input', text: `Work on toward the goal: ${memory.goal}`, own: true }, ...events];
}

function eventsIn(data: z.infer<typeof notification> | undefined, memory: ThreadMemory): BridgeEvent[] {
  switch (data?.method) {
    case undefined:
      return [];
    case 'turn/started':
      // The reply to `turn/start` may have told of it already.
      if (memory.turnId === data.params.turn.id) return [];
      memory.turnId = data.params.turn.id;
      memory.prompted = memory.responding = memory.blockedPrompt = memory.blockedRequest = undefined;
      return [{ type: 'turn_start' }];
    case 'turn/completed':
      // A review starts under one id and ends under another.
      memory.endedTurns.add(data.params.turn.id).add(memory.turnId ?? '');
      memory.turnId = undefined;
      return [{ type: 'turn_end', ...endOf(data.params.turn, memory) }];
    case 'item/started':
    case 'item/completed':
      // A command outlives an interrupt, and reports back during some later turn.
      if (memory.endedTurns.has(data.params.turnId)) return [];
      memory.responding = data.method === 'item/started' && modelOutput.safeParse(data.params.item).success;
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
      return countTokens(data.params.tokenUsage, memory);
    case 'account/rateLimits/updated': {
      const resets = Object.values(data.params.rateLimits).flatMap((each) =>
        each && each.usedPercent >= 100 ? each.resetsAt : [],
      );
      memory.resetsAt = resets.length > 0 ? new Date(Math.max(...resets) * 1000).toISOString() : undefined;
      return [];
    }
    case 'thread/goal/updated':
    case 'thread/goal/cleared':
      memory.goal = data.params.goal?.status === 'active' ? data.params.goal.objective : undefined;
      memory.isGoalCut = data.params.goal?.status === 'usageLimited';
      return [];
    case 'thread/settings/updated':
      return [{ type: 'model', name: data.params.threadSettings.model }];
    case 'model/rerouted':
      return [{ type: 'model', name: data.params.toModel }];
    case 'hook/completed':
      return onHookBlock(data.params.run, memory);
    case 'error':
      return [{ type: 'notice', text: `Codex is trying again: ${data.params.error.message}` }];
  }
}

function onHookBlock(run: z.infer<typeof hookRun>, memory: ThreadMemory): BridgeEvent[] {
  const said = run.entries.map(({ text }) => text).join(' ') || 'It gave no reason.';
  const text = `Codex's ${run.eventName} hook in ${run.sourcePath} said no: ${said}`;
  if (run.eventName === 'preModelRequest') memory.blockedRequest = text;
  else if (run.eventName === 'userPromptSubmit' || run.eventName === 'sessionStart') memory.blockedPrompt = text;
  else return [];
  return [{ type: 'notice', text }];
}

function countTokens(
  { total, last }: Record<'total' | 'last', z.infer<typeof tokens>>,
  memory: ThreadMemory,
): BridgeEvent[] {
  const totalTokens = total.inputTokens + total.outputTokens;
  // After a failed request, and at a resume, Codex repeats the figures of the one before.
  const isNew = totalTokens !== memory.totalTokens && memory.turnId !== undefined && !memory.hasOnlyHistory;
  memory.totalTokens = totalTokens;
  memory.hasOnlyHistory = false;
  const { inputTokens, outputTokens, cachedInputTokens: cachedTokens } = last;
  return isNew
    ? [{ type: 'usage', usage: { inputTokens: inputTokens - cachedTokens, outputTokens, cachedTokens } }]
    : [];
}
