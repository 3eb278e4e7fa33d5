import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { BridgeContext, BridgeEvent, Exit } from '../../../src/harnesses/bridge.js';
import { startHeaded } from '../../../src/harnesses/opencode/headed.js';
import { deferred, type Deferred } from '../../../src/system/deferred.js';
import { linePeer } from '../../../src/transport/rpc.js';
import { dial } from '../../../src/transport/sockets.js';
import { createWorld } from '../../support/world.js';
import { BUSY, failure, prompt, ROOT, status } from './payloads.js';

const MAIL = { text: '<nexus from="bea" kind="agent" id="m_1">hi</nexus>', ids: ['m_1'], how: 'start' as const };

/** The bridge of a revived agent, with the test in the place of the TUI and its plugin. */
async function revive() {
  const world = createWorld();
  const socketPath = join(world.root, 'plugin');
  const events: BridgeEvent[] = [];
  const runs: { args: string[]; exit: Deferred<Exit> }[] = [];
  const context: Partial<BridgeContext> = {
    ...{
      env: { HOME: world.home },
      cwd: world.project,
      argv: [],
      revival: true,
      resumeId: ROOT,
      state: {},
      initialPrompt: null,
      primer: '',
    },
    mcp: { program: 'node', args: [], env: {} },
    scratch: world.directory('scratch'),
    asset: (name) => name,
    socketPath: () => socketPath,
    emit: (event) => void events.push(event),
    runInTerminal({ args }) {
      runs.push({ args, exit: deferred() });
      return Promise.resolve({ pid: 0, exited: runs.at(-1)!.exit.promise });
    },
  };
  const bridge = await startHeaded(context as BridgeContext);
  onTestFinished(() => bridge.close());
  const exit = (output: string) => runs.at(-1)!.exit.resolve({ code: 1, signal: null, output });

  async function connect() {
    const socket = (await dial(socketPath))!;
    onTestFinished(() => void socket.destroy());
    const plugin = linePeer(socket, socket);
    const calls: string[] = [];
    plugin.handle('ping', () => null);
    plugin.handle('call', (params) => {
      calls.push((params as { method: string }).method);
      return { data: { id: ROOT } };
    });
    await plugin.request('shown', { id: ROOT });
    const send = (...payloads: object[]) => Promise.all(payloads.map((each) => plugin.request('event', each)));
    return { socket, plugin, calls, send };
  }
  return { bridge, events, runs, exit, connect, socketPath };
}

test('a start that loses the race for the database is tried again, but not for ever', async () => {
  const { events, runs, exit } = await revive();
  for (const run of [1, 2, 3]) {
    await expect.poll(() => runs).toHaveLength(run);
    exit('Failed query: CREATE TABLE');
  }
  await expect.poll(() => events).toMatchObject([{ type: 'exited' }]);
  expect(runs.map(({ args }) => args)).toEqual(Array(3).fill(['--session', ROOT]));
});

test('a nested TUI finds nobody listening', async () => {
  const { connect, socketPath } = await revive();
  await connect();
  expect(await dial(socketPath)).toBeUndefined();
});

test('mail that was not yet handed over when the TUI died is returned first', async () => {
  const { bridge, events, exit, connect } = await revive();
  const { socket, plugin } = await connect();
  plugin.handle('call', () => socket.destroy() && exit(''));

  await bridge.deliver(MAIL);

  await expect.poll(() => events.slice(-2)).toMatchObject([{ type: 'returned', ids: ['m_1'] }, { type: 'exited' }]);
});

test('a prompt that OpenCode accepts and then refuses fails with its words', async () => {
  const { bridge, connect } = await revive();
  const { calls, send } = await connect();

  const refusal = bridge.deliver(MAIL).catch(String);
  await expect.poll(() => calls).toContain('promptAsync');
  await send(failure('UnknownError', { message: 'Agent not found: "nope".' }));

  expect(await refusal).toContain('Agent not found');
});

test('at a limit the person’s own turn keeps its countdown, until mail is delivered', async () => {
  const { bridge, events, connect } = await revive();
  const { calls, send } = await connect();
  const created = Date.now();

  await send(...prompt('u1', 'hello', { created }), BUSY, status('retry', { next: created + 3_600_000 }));
  expect(events).toContainEqual(expect.objectContaining({ type: 'turn_end', limit: expect.anything() as object }));
  await expect.poll(() => calls).toContain('providers');
  expect(calls.splice(0)).not.toContain('abort');

  void bridge.deliver(MAIL);
  await expect.poll(() => calls).toEqual(['abort', 'status', 'agents', 'get', 'promptAsync']);
});

test('a link that drops is taken up again, and the turn whose events were missed fails', async () => {
  const { events, connect, socketPath } = await revive();
  const { socket, send } = await connect();
  await send(...prompt('u1', 'hello', { created: Date.now() }), BUSY);

  socket.destroy();
  await expect.poll(() => existsSync(socketPath)).toBe(true);
  await (await connect()).send(BUSY);

  expect(events.slice(-2)).toMatchObject([{ type: 'turn_end', outcome: 'failed' }, { type: 'turn_start' }]);
});

test('mail for a conversation that another OpenCode has deleted goes to a new one', async () => {
  const { bridge, events, connect } = await revive();
  const { plugin } = await connect();
  const prompted = deferred<unknown>();
  plugin.handle('call', (params) => {
    const { method, input } = params as { method: string; input: unknown };
    if (method === 'promptAsync') prompted.resolve(input);
    return method === 'get' ? { status: 404, error: {} } : { data: { id: 'ses_new' } };
  });

  void bridge.deliver(MAIL);

  expect(await prompted.promise).toMatchObject({ sessionID: 'ses_new' });
  expect(events).toContainEqual({ type: 'resume_failed' });
  expect(events).toContainEqual({ type: 'conversation', id: 'ses_new' });
});
