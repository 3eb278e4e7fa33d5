import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { RESETS_AT, TOKENS, type ModelRequest, type Reply, type ToolUse, type Wire } from './scripted-model.js';

type Content = string | { text?: string; encrypted_content?: string }[];

interface InputItem {
  type?: string;
  role?: string;
  content?: Content;
  output?: Content;
  name?: string;
}

/** A namespace has tools of its own. */
interface Tool {
  type: string;
  name?: string;
  tools?: Tool[];
}

interface Body {
  model: string;
  instructions?: string;
  input: InputItem[];
  tools?: Tool[];
  /** Set when a title is asked for. */
  text?: { format?: unknown };
}

/** A reply that the provider breaks off after its text. */
export interface Unfinished extends Reply {
  ends?: 'hang_up' | 'refusal' | 'max_output_tokens' | 'content_filter';
}

/** OpenAI's Responses API. A call whose input is just `{ freeform }` is sent as a custom tool's plain text. */
export const openaiResponses: Wire = {
  read(request, body, response) {
    if (request.method !== 'POST' || !request.url?.endsWith('/responses')) {
      response.writeHead(404).end('{}');
      return;
    }
    const { model, instructions = '', input, tools, text } = body as Body;
    if (text?.format) {
      void stream(response, { say: '{"title":"A title"}' });
      return;
    }
    return {
      model,
      tools: tools?.flatMap((tool) => tool.tools ?? tool).map(({ name, type }) => name ?? type),
      messages: [{ role: 'system', text: instructions }, ...input.flatMap(toMessage)],
    };
  },

  async write(response, reply) {
    if (reply.fail) refuse(response, reply);
    else await stream(response, reply);
  },
};

function toMessage({ type = 'message', role, content, output, name = '' }: InputItem): ModelRequest['messages'] {
  if (type.endsWith('_output')) return [{ role: 'tool', text: textOf(output) }];
  if (type.endsWith('_call')) return [{ role: 'assistant', text: name }];
  // What one of Codex's agents writes to another. An older Codex puts it in the model's own mouth.
  if (type === 'agent_message' || textOf(content).startsWith('{"author":'))
    return [{ role: 'user', text: textOf(content) }];
  if (type !== 'message') return [];
  return [{ role: role === 'user' || role === 'assistant' ? role : 'system', text: textOf(content) }];
}

function textOf(given?: Content | null) {
  const content = given ?? '';
  return typeof content === 'string'
    ? content
    : content.map((part) => part.text ?? part.encrypted_content ?? '').join('\n');
}

function refuse(response: ServerResponse, { fail = 500, resetsInS }: Reply) {
  const json = { 'content-type': 'application/json' };
  if (fail !== 'limit') {
    response.writeHead(fail, json).end(JSON.stringify({ error: { message: `Scripted ${fail}` } }));
    return;
  }
  const resetsAt = resetsInS === undefined ? RESETS_AT.getTime() / 1000 : Math.ceil(Date.now() / 1000) + resetsInS;
  response.writeHead(429, {
    ...json,
    'x-codex-primary-used-percent': '100',
    'x-codex-primary-window-minutes': '300',
    'x-codex-primary-reset-at': String(resetsAt),
  });
  const error = { type: 'usage_limit_reached', message: 'The usage limit has been reached', resets_at: resetsAt };
  response.end(JSON.stringify({ error }));
}

async function stream(response: ServerResponse, { think, say, gate, call, ends }: Unfinished) {
  const id = randomUUID();
  const send = (type: string, fields: object) =>
    response.write(`event: response.${type}\ndata: ${JSON.stringify({ type: `response.${type}`, ...fields })}\n\n`);

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send('created', { response: { id } });
  if (think) {
    const item = { type: 'reasoning', id: `rs_${id}` };
    send('output_item.added', { item: { ...item, summary: [] } });
    send('reasoning_summary_part.added', { item_id: item.id, summary_index: 0 });
    send('reasoning_summary_text.delta', { item_id: item.id, summary_index: 0, delta: think });
    send('output_item.done', { item: { ...item, summary: [{ type: 'summary_text', text: think }] } });
  }
  const message = { type: 'message', role: 'assistant', id: `msg_${id}` };
  if (say) {
    send('output_item.added', { item: { ...message, content: [] } });
    send('output_text.delta', { item_id: message.id, content_index: 0, delta: say });
  }
  await gate?.pass();
  if (ends === 'hang_up') return void response.end();
  const part = ends === 'refusal' ? { type: 'refusal', refusal: say } : { type: 'output_text', text: say };
  if (say) send('output_item.done', { item: { ...message, content: [part] } });
  if (call) {
    send('output_item.added', { item: callItem(call, id) });
    send('output_item.done', { item: callItem(call, id) });
  }
  const usage = {
    input_tokens: TOKENS.input,
    output_tokens: TOKENS.output,
    total_tokens: TOKENS.input + TOKENS.output,
  };
  if (ends && ends !== 'refusal') send('incomplete', { response: { id, usage, incomplete_details: { reason: ends } } });
  else send('completed', { response: { id, usage } });
  response.end();
}

function callItem({ name, namespace, input }: ToolUse, id: string) {
  const call = { call_id: `call_${id}`, name, namespace };
  return 'freeform' in input
    ? { ...call, type: 'custom_tool_call', id: `ctc_${id}`, input: input.freeform }
    : { ...call, type: 'function_call', id: `fc_${id}`, arguments: JSON.stringify(input) };
}
