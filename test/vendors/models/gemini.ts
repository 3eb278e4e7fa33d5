import type { ServerResponse } from 'node:http';
import { type ModelRequest, TOKENS, type Wire } from './scripted-model.js';

interface Part {
  text?: string;
  thought?: boolean;
  functionCall?: { name: string; args: unknown };
  functionResponse?: { response: unknown };
}

interface Body {
  systemInstruction?: { parts: Part[] };
  contents: { role: 'user' | 'model'; parts: Part[] }[];
}

// The CLI retries a 429 for minutes, unless it names a daily quota.
const DAILY_QUOTA = {
  '@type': 'type.googleapis.com/google.rpc.QuotaFailure',
  violations: [{ quotaId: 'GenerateRequestsPerDayPerProjectPerModel' }],
};

/** Google's `streamGenerateContent`. */
export const geminiWire: Wire = {
  read(request, body, response) {
    const model = /\/models\/(.+):streamGenerateContent/.exec(request.url!)?.[1];
    if (model) return { model, messages: messagesOf(body as Body) };
    response.writeHead(404).end();
  },

  async write(response, { fail, think, say, gate, call }) {
    if (fail) {
      const code = fail === 'limit' ? 429 : fail;
      const error = { code, message: 'The scripted model refused.', details: fail === 'limit' ? [DAILY_QUOTA] : [] };
      response.writeHead(code, { 'content-type': 'application/json' }).end(JSON.stringify({ error }));
      return;
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    if (think) send(response, { text: think, thought: true });
    if (say) send(response, { text: say });
    await gate?.pass();
    send(response, call ? { functionCall: { name: call.name, args: call.input } } : { text: '' }, 'STOP');
    response.end();
  },
};

function messagesOf({ systemInstruction, contents }: Body): ModelRequest['messages'] {
  const system = (systemInstruction?.parts ?? []).map(({ text = '' }) => ({ role: 'system' as const, text }));
  const conversation = contents.flatMap(({ role, parts }) =>
    parts.map(({ text = '', functionResponse }) =>
      functionResponse
        ? { role: 'tool' as const, text: JSON.stringify(functionResponse.response) }
        : { role: role === 'model' ? ('assistant' as const) : role, text },
    ),
  );
  return [...system, ...conversation];
}

function send(response: ServerResponse, part: Part, finishReason?: 'STOP') {
  const candidates = [{ content: { role: 'model', parts: [part] }, finishReason }];
  const usageMetadata = finishReason && { promptTokenCount: TOKENS.input, candidatesTokenCount: TOKENS.output };
  response.write(`data: ${JSON.stringify({ candidates, usageMetadata })}\n\n`);
}
