import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { RESETS_AT, TOKENS, type ModelRequest, type Reply, type ToolUse, type Wire } from './scripted-model.js';

interface Body {
  model: string;
  stream?: boolean;
  tools?: { function: { name: string } }[];
  messages: { role: ModelRequest['messages'][number]['role'] | 'developer'; content?: Content }[];
}
type Content = string | { text?: string }[] | null;
type Request = ModelRequest & { stream?: boolean };

const USAGE = {
  prompt_tokens: TOKENS.input,
  completion_tokens: TOKENS.output,
  total_tokens: TOKENS.input + TOKENS.output,
};

/** OpenAI's chat completions, under `/v1`. */
export const chatCompletions: Wire = {
  read({ method, url = '' }, body, response) {
    if (method === 'GET' && url.endsWith('/v1/models')) {
      return json(response, 200, { object: 'list', data: [{ id: 'scripted', object: 'model' }] });
    }
    if (method !== 'POST' || !url.endsWith('/chat/completions') || !body) return json(response, 404, {});

    const { model, stream, tools, messages } = body as Body;
    const request: Request = {
      model,
      stream,
      tools: tools?.map((tool) => tool.function.name),
      messages: messages.map(({ role, content }) => ({
        role: role === 'developer' ? 'system' : role,
        text: textOf(content),
      })),
    };
    // Titles and summaries are asked for without tools.
    if (tools?.length) return request;
    void respond(response, { say: 'Scripted title' }, request);
  },
  write: respond,
};

async function respond(response: ServerResponse, reply: Reply, { model, stream }: Request) {
  if (reply.fail) return fail(response, reply.fail);
  const head = { id: `chatcmpl-${randomUUID()}`, created: Math.floor(Date.now() / 1000), model };
  const finish_reason = reply.call ? 'tool_calls' : 'stop';
  const tool_calls = reply.call && [toolCall(reply.call)];

  if (!stream) {
    await reply.gate?.pass();
    const message = { role: 'assistant', content: reply.say ?? null, reasoning_content: reply.think, tool_calls };
    const choices = [{ index: 0, message, finish_reason }];
    return json(response, 200, { ...head, object: 'chat.completion', choices, usage: USAGE });
  }

  const send = (choice: object, rest?: object) => {
    const chunk = { ...head, object: 'chat.completion.chunk', choices: [{ index: 0, ...choice }], ...rest };
    response.write(`data: ${JSON.stringify(chunk)}\n\n`);
  };
  const add = (delta: object) => send({ delta: { role: 'assistant', ...delta }, finish_reason: null });
  const { think, say = '', gate } = reply;
  const middle = Math.ceil(say.length / 2);

  response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
  if (think) add({ reasoning_content: think });
  if (say) add({ content: say.slice(0, middle) });
  await gate?.pass();
  if (say.length > middle) add({ content: say.slice(middle) });
  if (tool_calls) add({ tool_calls });
  send({ delta: {}, finish_reason }, { usage: USAGE });
  response.end('data: [DONE]\n\n');
}

function fail(response: ServerResponse, failure: NonNullable<Reply['fail']>) {
  if (failure === 'limit') {
    const resets_at = RESETS_AT.getTime() / 1000;
    const error = { type: 'usage_limit_reached', message: 'The usage limit has been reached', resets_at };
    return json(response, 429, { error }, { 'retry-after': String(Math.round(resets_at - Date.now() / 1000)) });
  }
  const error = {
    400: { type: 'invalid_request_error', message: 'The request is malformed' },
    401: { type: 'invalid_request_error', code: 'invalid_api_key', message: 'The key has expired' },
    429: { type: 'requests', code: 'rate_limit_exceeded', message: 'Too many requests' },
    500: { type: 'server_error', message: 'The scripted model broke' },
  }[failure];
  // Clients that honour this use up their retries at once.
  return json(response, failure, { error }, { 'retry-after-ms': '10' });
}

function toolCall({ name, input }: ToolUse) {
  return {
    index: 0,
    id: `call_${randomUUID()}`,
    type: 'function',
    function: { name, arguments: JSON.stringify(input) },
  };
}

function textOf(content?: Content) {
  return typeof content === 'string' ? content : (content ?? []).map(({ text }) => text ?? '').join('\n');
}

function json(response: ServerResponse, status: number, body: unknown, headers?: Record<string, string>): undefined {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}
