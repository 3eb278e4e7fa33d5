// Hook payloads and transcript rows in the shapes that Claude Code 2.1.358 writes.
import { hookPayload, transcriptRow } from '../../../src/harnesses/claude/payloads.js';
import { Translator } from '../../../src/harnesses/claude/headed/translator.js';

export const mail = (id: string) => `<nexus from="human" kind="human" id="${id}">hello</nexus>`;

export const hook = (name: string, prompt_id: string, fields?: object) => ({
  session_id: 'one',
  transcript_path: '/one.jsonl',
  hook_event_name: name,
  prompt_id,
  ...fields,
});
export const submitted = (id: string, prompt: string) => hook('UserPromptSubmit', id, { prompt });

const userRow = (promptId: string, content: unknown, fields?: object) => ({
  type: 'user',
  promptId,
  message: { role: 'user', content },
  ...fields,
});
export const promptRow = (id: string, text = 'hello', turnIndex = Number(id.slice(1))) =>
  userRow(id, text, { turnPosition: { turnIndex } });
export const escaped = (id: string) => userRow(id, [{ type: 'text', text: '[Request interrupted by user]' }]);
export const resultRow = (tool_use_id: string, content: unknown, toolUseResult?: object, is_error = false) =>
  userRow('p1', [{ type: 'tool_result', tool_use_id, content, is_error }], { toolUseResult });

const usage = { input_tokens: 100, output_tokens: 20, cache_read_input_tokens: 7, cache_creation_input_tokens: 3 };
export const blockRow = (id: string, block: object) => ({
  type: 'assistant',
  message: { id, usage, content: [block] },
});
export const textRow = (text: string, id = 'msg_1') => blockRow(id, { type: 'text', text });
export const callRow = (id: string, name: string, input: object) =>
  blockRow('msg_1', { type: 'tool_use', id, name, input });

export const turnDuration = { type: 'system', subtype: 'turn_duration', durationMs: 170 };
export const limitRow = {
  type: 'assistant',
  isApiErrorMessage: true,
  error: 'rate_limit',
  quotaLimits: { resetsAt: 1798231464, rateLimitType: 'five_hour' },
  message: { id: 'x', model: '<synthetic>', content: [{ type: 'text', text: 'You have hit your limit' }] },
};

/** The events for payloads that arrive in this order. */
export function translate(payloads: unknown[], translator = new Translator()) {
  return payloads.flatMap((payload) => {
    const { data: asHook } = hookPayload.safeParse(payload);
    const { data: asRow } = transcriptRow.safeParse(payload);
    return asHook ? translator.hook(asHook) : asRow ? translator.row(asRow) : [];
  });
}
