// The ACP bridge and a scripted agent in one process, with no host.
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { onTestFinished, vi } from 'vitest';
import { startAcp } from '../../../src/harnesses/acp/bridge.js';
import type { AcpProfile } from '../../../src/harnesses/acp/profile.js';
import type { BridgeContext, BridgeEvent } from '../../../src/harnesses/bridge.js';
import type { JsonObject } from '../../../src/protocol/agent.js';

export interface Agent {
  update: (update: JsonObject) => void;
  send: (frame: JsonObject) => void;
}
type Methods = Record<string, (params: JsonObject, agent: Agent) => unknown>;
type Event<T> = Extract<BridgeEvent, { type: T }>;

// The build defines it.
vi.stubGlobal('NEXUS_BUILD', { version: '0.0.0' });

export const said = (text: string) => ({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });

export function refusing(code: number, message: string, data?: unknown) {
  return () => {
    throw Object.assign(new Error(message), { code, data });
  };
}

const PLAIN: Methods = {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: { sessionCapabilities: { resume: {} } } }),
  'session/new': () => ({ sessionId: 'c1' }),
  'session/resume': () => ({}),
  'session/prompt': () => ({ stopReason: 'end_turn' }),
};

/** Resolves once the bridge is ready or broken. */
export async function runAgent(methods: Methods, profile: Partial<AcpProfile> = {}, more: Partial<BridgeContext> = {}) {
  const [stdin, stdout] = [new PassThrough(), new PassThrough()];
  const frames: { id?: unknown; method?: string; params: JsonObject }[] = [];
  const events: BridgeEvent[] = [];
  const state = { ...more.state };
  const send = (frame: JsonObject) => void stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...frame })}\n`);
  const agent: Agent = {
    send,
    update: (update) => send({ method: 'session/update', params: { sessionId: 'c1', update } }),
  };
  createInterface({ input: stdin }).on('line', (line) => {
    const frame = JSON.parse(line) as (typeof frames)[number];
    const { id, method, params } = frame;
    frames.push(frame);
    if (!method || id === undefined) return;
    new Promise((resolve) => resolve((methods[method] ?? PLAIN[method] ?? refusing(-32601, 'No'))(params, agent))).then(
      (result) => send({ id, result }),
      ({ code, message, data }: JsonObject) => send({ id, error: { code, message, data } }),
    );
  });

  let hear: (event: BridgeEvent) => void = () => {};
  const next = <T extends BridgeEvent['type']>(...types: T[]) =>
    new Promise<Event<T>>(
      (resolve) => (hear = (event) => types.includes(event.type as T) && resolve(event as Event<T>)),
    );
  const context = {
    ...{ name: 'ada', cwd: '/', resumeId: null, forkOf: null, initialPrompt: null, state: {} },
    mcp: { program: 'node', args: [], env: {} },
    runPiped: () => Promise.resolve({ pid: 0, stdin, stdout, exited: new Promise(() => {}) }),
    emit(event: BridgeEvent) {
      if (event.type === 'state') Object.assign(state, JSON.parse(JSON.stringify(event.state)));
      else events.push(event);
      hear(event);
    },
    ...more,
  } as BridgeContext;
  const started = next('ready', 'broken');
  const bridge = await startAcp(context, { command: { program: 'agent', args: [] }, extras: true, ...profile });
  onTestFinished(() => bridge.close());
  const start = await started;

  return {
    agent,
    bridge,
    events,
    frames,
    state,
    next,
    broken: start.type === 'broken' ? start.reason : undefined,
    of: <T extends BridgeEvent['type']>(type: T) => events.filter((event): event is Event<T> => event.type === type),
    sent: (method: string) => frames.filter((frame) => frame.method === method).map(({ params }) => params),
    async ask(text: string) {
      // What was said outside a prompt ends as a turn of its own within this call.
      await bridge.deliver({ text, ids: ['m_1'], how: 'start' });
      return next('turn_end');
    },
    revive: (changes: Partial<AcpProfile> = {}) =>
      runAgent(methods, { ...profile, ...changes }, { resumeId: 'c1', revival: true, hadTurn: true, state }),
  };
}
