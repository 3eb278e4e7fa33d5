// What Nexus reads of Claude Code's hooks, transcript and status file. Whatever does not fit is skipped.
import * as z from 'zod';
import { jsonObject } from '../../protocol/agent.js';
import type { Usage } from '../../protocol/row.js';
import type { BridgeEvent } from '../bridge.js';
import { amount, listOf, maybe, text } from '../shared/lenient.js';

const anyHook = z.object({
  session_id: z.string(),
  transcript_path: z.string(),
  prompt_id: z.string().catch(''),
  /** Set when a subagent caused the hook. */
  agent_id: text,
});
const toolHook = anyHook.extend({ tool_name: z.string(), tool_input: jsonObject });

export const hookPayload = z.discriminatedUnion('hook_event_name', [
  anyHook.extend({ hook_event_name: z.literal('SessionStart'), source: text, model: text }),
  anyHook.extend({ hook_event_name: z.literal('PostModelSwitch'), to_model: text }),
  anyHook.extend({ hook_event_name: z.literal('PreCompact') }),
  anyHook.extend({ hook_event_name: z.literal('UserPromptSubmit'), prompt: z.string() }),
  anyHook.extend({
    hook_event_name: z.literal('MessageDisplay'),
    message_id: z.string(),
    index: z.number(),
    final: z.boolean(),
    delta: z.string(),
  }),
  toolHook.extend({ hook_event_name: z.literal('PreToolUse'), tool_use_id: z.string() }),
  toolHook.extend({
    hook_event_name: z.literal('PermissionRequest'),
    permission_mode: text,
    permission_suggestions: z.unknown().optional(),
  }),
  anyHook.extend({
    hook_event_name: z.enum(['PostToolUse', 'PostToolUseFailure']),
    tool_use_id: z.string(),
    tool_response: z.unknown().optional(),
    error: text,
  }),
  anyHook.extend({
    hook_event_name: z.enum(['Stop', 'StopFailure']),
    last_assistant_message: text,
    error: text,
    background_tasks: listOf(z.object({ id: z.string(), type: z.string() })),
    session_crons: listOf(z.unknown()),
  }),
]);

/** Content is a list of blocks, or a string that stands for one text block. */
function content<T extends z.ZodType>(block: T): z.ZodType<NonNullable<z.output<T>>[]> {
  const blocks = z.array(maybe(block)).transform((all) => all.flatMap((each) => each ?? []));
  return z.preprocess((value) => (typeof value === 'string' ? [{ type: 'text', text: value }] : value), blocks);
}

const textBlock = z.object({ type: z.literal('text'), text: z.string() });
const plainText = content(textBlock).transform((blocks) => blocks.map((block) => block.text).join('\n'));
const thinkingBlock = z.object({ type: z.literal('thinking'), thinking: z.string() });
const toolUse = z.object({ type: z.literal('tool_use'), id: z.string(), name: z.string(), input: jsonObject });
const toolResult = z.object({
  type: z.literal('tool_result'),
  tool_use_id: z.string(),
  content: plainText.catch(''),
  is_error: z.boolean().catch(false),
});

export const tokens = maybe(
  z
    .object({
      input_tokens: amount,
      output_tokens: amount,
      cache_read_input_tokens: amount,
      cache_creation_input_tokens: amount,
    })
    .transform((used): Usage => ({
      inputTokens: used.input_tokens + used.cache_creation_input_tokens,
      outputTokens: used.output_tokens,
      cachedTokens: used.cache_read_input_tokens,
    })),
);

const origin = maybe(z.object({ kind: z.string() }));
const anyRow = z.object({ timestamp: text, isSidechain: maybe(z.boolean()) });

export const transcriptRow = z.discriminatedUnion('type', [
  anyRow.extend({
    type: z.literal('user'),
    promptId: text,
    /** Set on a prompt that the model will answer. Prompts that were queued together share a turn. */
    turnPosition: maybe(z.object({ turnIndex: z.number() })),
    /** `system` for a prompt that nobody typed, with the reason in `origin`. */
    promptSource: text,
    origin,
    /** On the mark of an Esc, if the provider had begun to answer. */
    interruptedMessageId: text,
    toolUseResult: z.unknown().optional(),
    message: z.object({ content: content(z.discriminatedUnion('type', [textBlock, toolResult])) }),
  }),
  anyRow.extend({
    type: z.literal('assistant'),
    isApiErrorMessage: maybe(z.boolean()),
    error: text,
    apiError: text,
    quotaLimits: maybe(z.object({ resetsAt: z.number() })),
    message: z.object({
      id: z.string().catch(''),
      model: text,
      content: content(z.discriminatedUnion('type', [textBlock, thinkingBlock, toolUse])),
      usage: tokens,
    }),
  }),
  anyRow.extend({
    type: z.literal('attachment'),
    attachment: z.discriminatedUnion('type', [
      z.object({ type: z.literal('queued_command'), prompt: plainText, origin }),
      z.object({ type: z.literal('prompt_snapshot'), tools: z.array(z.object({ name: z.string() })) }),
    ]),
  }),
  anyRow.extend({
    type: z.literal('system'),
    subtype: z.string(),
    content: text,
    /** A hook has blocked the prompt. */
    preventContinuation: maybe(z.boolean()),
    /** What Stop hooks have told the model, which then goes on. */
    hookErrors: listOf(z.unknown()),
    hookAdditionalContext: listOf(z.unknown()),
  }),
]);

export const statusFile = z.object({
  sessionId: text,
  cwd: text,
  status: z.string(),
  statusUpdatedAt: maybe(z.number()),
  waitingFor: text,
  messagingSocketPath: text,
  /** Set once the conversation has moved to Claude's own daemon. */
  parkedJobId: text,
});

export type Hook = z.infer<typeof hookPayload>;
export type HookOf<Name> = Extract<Hook, { hook_event_name: Name }>;
export type TranscriptRow = z.infer<typeof transcriptRow>;
export type RowOf<Type> = Extract<TranscriptRow, { type: Type }>;
export type Status = z.infer<typeof statusFile>;

/** `shell` means that only a command runs, in the background. */
export function isIdle(status: Status | undefined): boolean {
  return status?.status === 'idle' || status?.status === 'shell';
}

/** The model of a response that Claude has written itself. */
export const SYNTHETIC = '<synthetic>';

/** A response names its model without the size of the context, as in "[1m]", so no other word does either. */
export function modelEvents(name: string | undefined): BridgeEvent[] {
  return name && name !== SYNTHETIC ? [{ type: 'model', name: name.replace(/\[\w+]$/, '') }] : [];
}
