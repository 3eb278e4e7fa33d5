import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, test } from 'vitest';
import { hold, worldWith } from '../support/stand-in/install.js';
import { REPOSITORY, type World } from '../support/world.js';

/** An agent's server as a harness starts it, which rests as soon as it can. */
function startServer(world: World, { wrapper = [] as string[], env = {} } = {}) {
  const [program, ...args] = [...wrapper, '/bin/sh', join(REPOSITORY, 'dist/runtime/mcp.sh'), process.execPath];
  const own = { NEXUS_DIST: join(REPOSITORY, 'dist'), NEXUS_MCP_IDLE_MS: '1', PATH: '/nowhere', ...env };
  const shell = spawn(program, args, { env: { ...world.env, ...own } });
  const lines = createInterface({ input: shell.stdout })[Symbol.asyncIterator]();
  const next = async () => JSON.parse((await lines.next()).value as string) as { id: number };
  const running = async () => (await world.processes()).filter(({ args }) => args.endsWith('dist/runtime/mcp.cjs'));
  return { shell, next, running, rests: () => expect.poll(running).toEqual([]) };
}

const frame = (id: number, method: string, params = {}) =>
  `${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`;
const call = (id: number, name: string, input = {}) => frame(id, 'tools/call', { name, arguments: input });

test('an idle server ends, and the next request starts it again whatever its first byte and size', async () => {
  const world = await worldWith('ada');
  const { shell, next, rests } = startServer(world);
  const message = 'é"$(x)\\'.repeat(20_000);
  const requests = [call(0, 'members'), `\n${call(1, 'members')}`, ` ${call(2, 'dm', { to: 'ada', message })}`];
  for (const [id, request] of requests.entries()) {
    shell.stdin.write(request);
    expect(await next()).toMatchObject({
      id,
      result: { content: [{ text: expect.stringContaining('ada') as string }] },
    });
    await rests();
  }
  expect(await world.json('messages')).toMatchObject([{ body: message }]);

  shell.stdin.end();
  expect(await once(shell, 'close')).toEqual([0, null]);
});

test('no request is lost or cut at the moment that it rests, nor one that comes in pieces or waits', async () => {
  const world = await worldWith('ada');
  const { shell, next } = startServer(world);
  for (let id = 0; id < 12; id++) {
    shell.stdin.write(frame(id, 'tools/list'));
    expect(await next()).toMatchObject({ id, result: {} });
  }
  const { directive, release } = hold(world);
  const waiting = call(12, 'dm', { to: 'ada', message: directive, wait: true });
  shell.stdin.write(frame(13, 'tools/list') + waiting.slice(0, 30));
  expect(await next()).toMatchObject({ id: 13 });
  await world.nexus('members');
  shell.stdin.write(waiting.slice(30));
  await world.until('ada', 'busy');
  release();
  expect(await next()).toMatchObject({ id: 12, result: {} });
  shell.stdin.end();
});

test('it stays for a client that pings, and a signal to the shell ends it', async () => {
  const world = await worldWith();
  const { shell, next, running, rests } = startServer(world);
  shell.stdin.write(frame(1, 'ping'));
  await next();
  await world.nexus('members');
  expect(await running()).toHaveLength(1);

  shell.kill();
  await rests();
});

test('on an input that does not block, it comes back at once and stays', async () => {
  const world = await worldWith();
  const unblock = 'import os, sys; os.set_blocking(0, False); os.execv(sys.argv[1], sys.argv[1:])';
  const wrapper = ['python3', '-c', unblock];
  const { shell, next, running } = startServer(world, { wrapper, env: { PATH: process.env.PATH } });
  shell.stdin.write(frame(1, 'tools/list'));
  await next();
  await expect.poll(running).toMatchObject([{ pid: shell.pid }]);

  shell.stdin.write(frame(2, 'tools/list'));
  expect(await next()).toMatchObject({ id: 2, result: {} });
  shell.stdin.end();
});
