import * as z from 'zod';
import { jsonObject } from '../../../protocol/agent.js';
import { amount, listOf, maybe, text } from '../../shared/lenient.js';
import { todos } from '../events.js';
import { spending } from '../usage.js';
import { form } from './forms.js';

export const model = z.object({ providerID: z.string(), id: z.string(), variant: text });

const failure = z.object({
  /** Such as `provider.auth`. */
  type: z.string().catch('unknown'),
  message: z.string().catch('OpenCode gave no reason.'),
  status: maybe(z.number()),
  retryAfterMs: maybe(z.number()),
});

/** Something that waits in a session's inbox for the model's next request. */
export const inboxItem = z.object({
  /** `user`, or `synthetic` for what OpenCode wrote itself. The others hold no text. */
  type: z.string(),
  payload: z
    .object({
      text,
      /** Where a `move` takes the session. */
      location: maybe(z.object({ directory: z.string() })),
      metadata: maybe(
        z.object({
          /** The ids of the mail in it. */
          nexus: maybe(z.array(z.string())),
          /** What made it, such as `goal`, `shell` or `subagent`. */
          source: text,
          /** The subagent that it is the report of. */
          childID: text,
          /** Set on a command that the agent ran in the background, and not on one that the person ran. */
          jobID: text,
          schedule: maybe(jsonObject),
        }),
      ),
    })
    .catch({}),
});

const spent = { tokens: maybe(spending.shape.tokens), cost: amount };
const part = { assistantMessageID: z.string(), ordinal: amount };
const call = { id: z.string() };
const toolMetadata = maybe(
  z.object({
    exit: maybe(z.number()),
    signal: text,
    timeout: maybe(z.boolean()),
    /** A subagent's own session or a command's shell, and `running` if it goes on in the background. */
    sessionID: text,
    shellID: text,
    status: text,
    todos: maybe(todos),
  }),
);
export const toolResult = z.object({
  content: listOf(z.object({ text: z.string() })),
  metadata: toolMetadata,
  error: maybe(failure),
});

function eventOf<const Types extends string[], Shape extends z.ZodRawShape>(
  types: Types,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Types[number]>; data: z.ZodObject<Shape & { sessionID: z.ZodString }> }> {
  return z.object({ type: z.literal(types), data: z.object({ ...shape, sessionID: z.string() }) });
}

const sessionEvent = z.discriminatedUnion('type', [
  eventOf(['session.created'], { parentID: text }),
  eventOf(['session.deleted', 'session.forked'], {}),
  eventOf(['session.inbox.enqueued'], { inboxID: z.string(), item: inboxItem }),
  eventOf(['session.inbox.delivered', 'session.inbox.cancelled'], { inboxID: z.string() }),
  eventOf(['session.execution.started'], {}),
  eventOf(['session.execution.succeeded', 'session.execution.interrupted'], {}),
  eventOf(['session.execution.failed'], { error: failure }),
  eventOf(['session.step.started'], { agent: text, model: maybe(model) }),
  eventOf(['session.step.ended', 'session.step.failed'], { ...spent, finish: text }),
  eventOf(['session.retry.scheduled'], { at: amount, error: failure }),
  eventOf(['session.compaction.ended'], spent),
  eventOf(['session.text.delta', 'session.reasoning.delta'], { ...part, delta: z.string() }),
  eventOf(['session.text.ended', 'session.reasoning.ended'], { ...part, text: z.string() }),
  eventOf(['session.tool.input.started'], { ...call, name: z.string() }),
  eventOf(['session.tool.called'], { ...call, input: jsonObject.catch({}) }),
  eventOf(['session.tool.progress'], { ...call, metadata: toolMetadata }),
  eventOf(['session.tool.success', 'session.tool.failed'], { ...call, ...toolResult.shape }),
]);

const otherEvent = z.discriminatedUnion('type', [
  eventOf(['permission.asked'], {
    id: z.string(),
    action: z.string(),
    resources: listOf(z.string()),
    metadata: jsonObject.catch({}),
    source: maybe(z.object(call)),
  }),
  eventOf(['permission.replied'], { requestID: z.string() }),
  z.object({ type: z.literal('form.created'), data: z.object({ form }) }),
  eventOf(['form.replied', 'form.cancelled'], { id: z.string() }),
  z.object({ type: z.literal(['credential.updated', 'credential.switched']) }),
  z.object({ type: z.literal(['mcp.status.changed', 'agent.updated', 'model.updated', 'session.model.selected']) }),
]);

export type SessionEvent = z.infer<typeof sessionEvent>;
export type OtherEvent = z.infer<typeof otherEvent>;
export type EventData<Type extends string, Event = SessionEvent> = Event extends { type: infer Types; data: infer Data }
  ? Type extends Types
    ? Data
    : never
  : never;
export type Failure = z.infer<typeof failure>;
export type ToolResult = z.infer<typeof toolResult>;
export type InboxItem = z.infer<typeof inboxItem>;

/** What happens in one session, or undefined. */
export function readSessionEvent(raw: unknown): SessionEvent | undefined {
  return sessionEvent.safeParse(raw).data;
}

/** What OpenCode asks of a person, a change to its set-up, or undefined. */
export function readOtherEvent(raw: unknown): OtherEvent | undefined {
  return otherEvent.safeParse(raw).data;
}
