// An ACP agent made of the protocol's own SDK, which shares no code with Nexus or with the other stand-ins.
// It keeps each frame of either side in $HOME/wire.jsonl, and what the SDK made of a request in $HOME/parsed.jsonl.
import { appendFileSync, existsSync } from 'node:fs';
import { Readable, Writable } from 'node:stream';
import { agent, ndJsonStream, RequestError } from '@agentclientprotocol/sdk';

const { HOME } = process.env;
const keep = (file, entry) => appendFileSync(`${HOME}/${file}.jsonl`, `${JSON.stringify(entry)}\n`);
const tap = (from) =>
  new TransformStream({ transform: (frame, next) => (keep('wire', { from, ...frame }), next.enqueue(frame)) });

const sessionId = 'sdk-1';
const choices = ['small', 'large'].map((value) => ({ value, name: value }));
const configOptions = [
  { id: 'llm', name: 'Model', category: 'model', type: 'select', currentValue: 'small', options: choices },
  { id: 'fast', name: 'Fast', type: 'boolean', currentValue: false },
];
const modes = { currentModeId: 'ask', availableModes: ['ask', 'code'].map((id) => ({ id, name: id })) };
let cancel;

const methods = {
  initialize: () => ({
    protocolVersion: 1,
    agentCapabilities: { sessionCapabilities: { resume: {}, list: {}, systemPrompt: {} } },
  }),
  'session/new': () => ({ sessionId, configOptions, modes }),
  'session/list': () => ({ sessions: [{ sessionId, cwd: process.cwd() }] }),
  'session/resume'() {
    if (existsSync(`${HOME}/broken`)) throw RequestError.internalError({ details: 'the index is being rebuilt' });
    return { configOptions, modes };
  },
  'session/set_mode': () => ({}),
  'session/set_config_option'({ configId, value }) {
    configOptions.find(({ id }) => id === configId).currentValue = value;
    return { configOptions };
  },
  async 'session/prompt'({ prompt: [{ text }] }, client) {
    const say = (text) =>
      client.notify('session/update', {
        sessionId,
        update: { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } },
      });
    if (text.includes('hold on')) {
      await Promise.all([new Promise((resolve) => (cancel = resolve)), say('holding')]);
      return { stopReason: 'cancelled' };
    }
    const { outcome } = await client.request('session/request_permission', {
      sessionId,
      toolCall: { toolCallId: 't', title: 'Deploy' },
      options: ['reject_once', 'allow_once'].map((kind) => ({ optionId: kind, name: kind, kind })),
    });
    const requestedSchema = { type: 'object', properties: { colour: { type: 'string' } } };
    const { action } = await client.request('elicitation/create', {
      sessionId,
      mode: 'form',
      message: 'Which?',
      requestedSchema,
    });
    await say(`${outcome.optionId} ${action}`);
    return { stopReason: 'end_turn' };
  },
};

const app = agent({ name: 'sdk-agent' }).onNotification('session/cancel', () => cancel?.());
for (const [method, handle] of Object.entries(methods))
  app.onRequest(method, ({ params, client }) => (keep('parsed', { method, params }), handle(params, client)));

const { readable, writable } = ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin));
const outgoing = tap('agent');
void outgoing.readable.pipeTo(writable);
app.connect({ readable: readable.pipeThrough(tap('nexus')), writable: outgoing.writable });
