import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { RESETS_AT, TOKENS, type ModelRequest, type Reply, type Wire } from './scripted-model.js';

interface Body {
  model: string;
  system?: Content;
  tools?: { name: string }[];
  messages: { role: 'system' | 'user' | 'assistant'; content: Content }[];
}
type Content = string | { type: string; text?: string; content?: Content }[];

/** Anthropic's streaming Messages API. */
export const anthropicMessages: Wire = {
  read({ method, url = '' }, body, response) {
    if (method !== 'POST' || !/^\/v1\/messages(\?|$)/.test(url) || !body) return json(response, 404, {});

    const { model, system = '', tools, messages } = body as Body;
    const request: ModelRequest = {
      model,
      tools: tools?.map(({ name }) => name),
      messages: [{ role: 'system', text: textOf(system) }, ...messages.flatMap(flatten)],
    };
    // Titles and summaries are asked for without tools; a suggestion for the person's next prompt, with them.
    const isSuggestion = request.messages.findLast(({ role }) => role === 'user')?.text.includes('ONLY the suggestion');
    if (tools?.length && !isSuggestion) return request;
    void respond(response, { say: isSuggestion ? ' ' : '{"title":"Scripted title"}' }, request);
  },
  write: respond,
};

/** Tool results travel inside user messages, beside any text that came with them. */
function flatten({ role, content }: Body['messages'][number]): ModelRequest['messages'] {
  if (role !== 'user' || typeof content === 'string') return [{ role, text: textOf(content) }];
  return content.map((block) =>
    block.type === 'tool_result' ? { role: 'tool', text: textOf(block.content) } : { role, text: block.text ?? '' },
  );
}

async function respond(response: ServerResponse, reply: Reply, { model }: ModelRequest) {
  const { fail, resetsInS, think, say, gate, call } = reply;
  if (fail) return refuse(response, fail, resetsInS ? Date.now() + resetsInS * 1000 : +RESETS_AT);
  const send = (type: string, fields?: object) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  let index = -1;
  const start = (block: object) => send('content_block_start', { index: ++index, content_block: block });
  const add = (delta: object) => send('content_block_delta', { index, delta });
  const stop = () => send('content_block_stop', { index });

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const usage = { input_tokens: TOKENS.input, output_tokens: 1 };
  const message = { id: `msg_${randomUUID()}`, type: 'message', role: 'assistant', model, content: [], usage };
  send('message_start', { message });
  if (think) {
    start({ type: 'thinking', thinking: '', signature: '' });
    add({ type: 'thinking_delta', thinking: think });
    add({ type: 'signature_delta', signature: 'c2ln' });
    stop();
  }
  if (say) {
    const middle = Math.ceil(say.length / 2);
    start({ type: 'text', text: '' });
    add({ type: 'text_delta', text: say.slice(0, middle) });
    await gate?.pass();
    add({ type: 'text_delta', text: say.slice(middle) });
    stop();
  } else await gate?.pass();
  if (call) {
    start({ type: 'tool_use', id: `toolu_${randomUUID()}`, name: call.name, input: {} });
    add({ type: 'input_json_delta', partial_json: JSON.stringify(call.input) });
    stop();
  }
  const delta = { stop_reason: call ? 'tool_use' : 'end_turn' };
  send('message_delta', { delta, usage: { output_tokens: TOKENS.output } });
  send('message_stop');
  response.end();
}

function refuse(response: ServerResponse, failure: NonNullable<Reply['fail']>, resetsAt: number) {
  const status = failure === 'limit' ? 429 : failure;
  const error = {
    400: { type: 'invalid_request_error', message: 'The request is malformed' },
    401: { type: 'authentication_error', message: 'OAuth token has expired' },
    429: { type: 'rate_limit_error', message: 'Too many requests' },
    500: { type: 'api_error', message: 'The scripted model broke' },
  }[status];
  const quota = {
    'anthropic-ratelimit-unified-status': 'rejected',
    'anthropic-ratelimit-unified-representative-claim': 'five_hour',
    'anthropic-ratelimit-unified-reset': String(Math.ceil(resetsAt / 1000)),
  };
  json(response, status, { type: 'error', error }, failure === 'limit' ? quota : {});
}

function textOf(content: Content = '') {
  return typeof content === 'string' ? content : content.flatMap(({ text }) => text ?? []).join('\n');
}

function json(response: ServerResponse, status: number, body: unknown, headers?: Record<string, string>): undefined {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}
