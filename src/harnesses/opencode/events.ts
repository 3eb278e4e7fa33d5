import * as z from 'zod';
import { jsonObject } from '../../protocol/agent.js';
import { amount, listOf, maybe } from '../shared/lenient.js';
import { spending } from './usage.js';

const failure = z.object({
  name: z.string(),
  data: z
    .object({
      message: maybe(z.string()),
      statusCode: maybe(z.number()),
      responseHeaders: maybe(z.object({ 'retry-after': z.coerce.number() })),
    })
    .catch({}),
});

const retry = z.object({
  type: z.literal('retry'),
  message: z.string().catch('The provider refused the request.'),
  /** When it tries again, in milliseconds since the epoch. */
  next: amount,
  /** Only for the limits of OpenCode's own plans. */
  action: maybe(jsonObject),
});

/** The first message that /undo has taken back. */
export const revert = maybe(z.object({ messageID: z.string() }));

export const todos = z.array(z.object({ content: z.string(), status: maybe(z.string()) }));

export const session = z.object({
  id: z.string(),
  directory: maybe(z.string()),
  revert,
  /** These two are those of its newest prompt. */
  agent: maybe(z.string()),
  model: maybe(z.object({ providerID: z.string(), id: z.string(), variant: maybe(z.string()) })),
});

export const userMessage = z.object({
  role: z.literal('user'),
  id: z.string(),
  sessionID: maybe(z.string()),
  time: z.object({ created: z.number() }),
  agent: maybe(z.string()),
  model: maybe(z.object({ providerID: z.string(), modelID: z.string(), variant: maybe(z.string()) })),
});

const sessionInfo = z.object({
  /** Set on a subagent's session. */
  parentID: maybe(z.string()),
  time: maybe(z.object({ created: z.number() })),
  revert,
});

/** There is one for each request to the model. */
export const step = z.object({
  role: z.literal('assistant'),
  id: z.string(),
  /** The newest user message that the request held. */
  parentID: z.string(),
  time: z.object({ completed: maybe(z.number()) }),
  error: maybe(failure),
  agent: maybe(z.string()),
  /** Why the model stopped, such as `length`. */
  finish: maybe(z.string()),
  /** `root` is the top of the repository, or `/` outside one. */
  path: maybe(z.object({ root: z.string() })),
  /** Set on the summary that a compaction writes. */
  summary: maybe(z.boolean()),
});

export const textPart = z.object({
  type: z.enum(['text', 'reasoning']),
  id: z.string(),
  messageID: z.string(),
  text: z.string(),
  /** Written by OpenCode, such as the content of an attached file. */
  synthetic: maybe(z.boolean()),
  /** Shown to the person, and kept from the model. */
  ignored: maybe(z.boolean()),
  time: maybe(z.object({ end: maybe(z.number()) })),
});

export const toolPart = z.object({
  type: z.literal('tool'),
  messageID: z.string(),
  callID: z.string(),
  tool: z.string(),
  state: z.object({
    status: z.enum(['running', 'completed', 'error']),
    input: jsonObject.catch({}),
    output: maybe(z.string()),
    error: maybe(z.string()),
    metadata: maybe(
      z.object({
        /** Null for a command that was killed. */
        exit: maybe(z.number().nullable()),
        /** These two are a subagent's. */
        sessionId: maybe(z.string()),
        background: maybe(z.boolean()),
      }),
    ),
  }),
});

const usagePart = spending.extend({ type: z.literal('step-finish'), messageID: z.string() });

/** The provider has begun to answer. */
const startPart = z.object({ type: z.literal('step-start'), messageID: z.string() });

const compactionPart = z.object({
  type: z.literal('compaction'),
  messageID: z.string(),
  auto: maybe(z.boolean()),
  /** Added once the summary is written. */
  tail_start_id: maybe(z.string()),
});

const question = z.object({
  question: z.string(),
  options: listOf(z.object({ label: z.string(), description: maybe(z.string()) })),
  multiple: maybe(z.boolean()),
  /** False if it takes only its options. */
  custom: maybe(z.boolean()),
});

function eventOf<Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type>; properties: z.ZodObject<Shape & { sessionID: z.ZodString }> }> {
  return z.object({ type: z.literal(type), properties: z.object({ ...shape, sessionID: z.string() }) });
}

const event = z.discriminatedUnion('type', [
  eventOf('session.created', { info: sessionInfo }),
  eventOf('session.updated', { info: sessionInfo }),
  eventOf('session.deleted', {}),
  eventOf('session.status', { status: z.union([retry, z.object({ type: z.enum(['busy', 'idle']) })]) }),
  eventOf('session.error', { error: failure }),
  eventOf('session.compacted', {}),
  eventOf('message.updated', { info: z.discriminatedUnion('role', [userMessage, step]) }),
  eventOf('message.part.updated', {
    part: z.discriminatedUnion('type', [textPart, toolPart, usagePart, startPart, compactionPart]),
  }),
  eventOf('message.removed', { messageID: z.string() }),
  eventOf('message.part.delta', { partID: z.string(), delta: z.string() }),
  eventOf('command.executed', { name: z.string() }),
  eventOf('todo.updated', { todos }),
  eventOf('permission.asked', {
    id: z.string(),
    permission: z.string(),
    patterns: listOf(z.string()),
    metadata: jsonObject.catch({}),
    /** The patterns that the reply `always` would allow. */
    always: listOf(z.string()),
    tool: maybe(z.object({ callID: z.string() })),
  }),
  eventOf('permission.replied', { requestID: z.string() }),
  eventOf('question.asked', { id: z.string(), questions: z.array(question).catch([]) }),
  eventOf('question.replied', { requestID: z.string() }),
  eventOf('question.rejected', { requestID: z.string() }),
]);

/** OpenCode has let go of its settings and logins, and reads them afresh. `/connect` ends with this. */
const reload = z.object({ type: z.literal('server.instance.disposed') });

export type VendorEvent = z.infer<typeof event>;
export type Failure = z.infer<typeof failure>;
export type Retry = z.infer<typeof retry>;
export type Session = z.infer<typeof session>;
export type UserMessage = z.infer<typeof userMessage>;
export type Step = z.infer<typeof step>;
export type VendorQuestion = z.infer<typeof question>;
export type TextPart = z.infer<typeof textPart>;
export type ToolPart = z.infer<typeof toolPart>;
export type UsagePart = z.infer<typeof usagePart>;

export function isAbort(error: Failure | undefined): boolean {
  return error?.name === 'MessageAbortedError';
}

/** Whether the event shows that the session's latest request has reached the provider, or failed for good. */
export function isAnswer({ type, properties }: VendorEvent): boolean {
  if (type === 'session.error') return !isAbort(properties.error);
  if (type === 'session.status') return properties.status.type === 'retry';
  return type === 'message.part.updated' && properties.part.type === 'step-start';
}

export function eventTypes(): string[] {
  return [...event.options, reload].map(({ shape }) => shape.type.value);
}

export function isReload(raw: unknown): boolean {
  return reload.safeParse(raw).success;
}

/** One of OpenCode's events, or undefined for one that Nexus has no use for. */
export function readEvent(raw: unknown): VendorEvent | undefined {
  return event.safeParse(raw).data;
}
