// No fault is silent, and none waits for ever.
import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Agent } from '../../src/protocol/agent.js';
import type { NexusEvent } from '../../src/protocol/events.js';
import type { Message } from '../../src/protocol/message.js';
import { identify, isAlive } from '../../src/system/processes.js';
import { installCopy } from '../support/install-copy.js';
import { batches, hold, installStandIn, seen, worldWith } from '../support/stand-in/install.js';
import { follow } from '../support/stream.js';
import { createWorld } from '../support/world.js';

/** A world whose build has been altered, with the stand-in installed. */
function alteredWorld(alter: (copy: ReturnType<typeof installCopy>, root: string) => void) {
  const world = createWorld();
  alter(installCopy(world), world.root);
  installStandIn(world);
  return world;
}

test('revivals that failed do not count against later mail', async () => {
  const world = await worldWith();
  const cwd = world.directory('work');
  await world.launch('--name', 'ada', '--cwd', cwd, 'stand-in');
  await world.nexus('stop', 'ada');
  renameSync(cwd, `${cwd}-away`);
  for (let sent = 0; sent < 8; sent++) await world.attempt(['dm', 'ada', 'anyone?', '--wait']);
  expect(await world.json('admin', 'dlq', 'list')).toMatchObject(Array(8).fill({ error: { code: 'revive_failed' } }));
  expect((await world.show('ada')).detail).toContain('does not exist');

  renameSync(`${cwd}-away`, cwd);
  await world.nexus('resume', 'ada');
  expect(await world.ask('ada', 'back')).toBe('echo: back');
});

test('an event that its bridge cannot handle is recorded, logged and shown, and the turn still ends', async () => {
  const world = alteredWorld(({ patch }) =>
    patch(
      'host.cjs',
      'function translateUpdate(',
      'function translateUpdate(...a){if(a[0].sessionUpdate=="plan")throw Error("no plans");return real(...a)}function real(',
    ),
  );
  await world.launch('--name', 'ada', 'stand-in');
  const events = follow<NexusEvent>(world, ['events']);
  await events.until(({ type }) => type === 'roster');

  expect(await world.ask('ada', '[[plan]] [[plan]] [[say done]]')).toBe('done');
  const fault = 'Reading an event failed in its Nexus process: no plans';
  expect((await world.rows('ada')).filter(({ kind }) => kind === 'notice')).toMatchObject([{ text: fault }]);
  expect(await world.show('ada')).toMatchObject({ state: 'idle', detail: fault });
  await events.until((event) => event.type === 'alert' && event.kind === 'fault' && event.text === `ada: ${fault}`);
  expect((await world.attempt(['doctor'])).stdout).toContain('no plans');
  await expect.poll(() => world.nexus('daemon', 'logs')).toContain(fault);

  await world.ask('ada', 'hello');
  expect(await world.show('ada')).toMatchObject({ detail: null });
});

test('an automatic approval that fails is left to a person', async () => {
  const failOnce =
    '((globalThis.failed?0:(globalThis.failed=1,(()=>{throw Error("no line")})()),this.#requests).answer(';
  const world = alteredWorld(({ patch }) => patch('host.cjs', '(this.#requests.answer(', failOnce));
  await world.launch('--name', 'ada', '--permissions', 'allow', 'stand-in');
  const asking = world.ask('ada', '[[ask git push]]');

  expect((await world.until('ada', 'waiting')).approvals).toMatchObject([{ title: 'git push' }]);
  await expect.poll(() => world.nexus('daemon', 'logs')).toContain('Answering by --permissions failed');
  await world.nexus('approve', 'ada');
  expect(await asking).toBe('allowed');
});

test('a report that the daemon cannot read is logged, and the agent shows as needing a person', async () => {
  const world = alteredWorld(({ patch }) =>
    patch('host.cjs', 'peer.notify("report",', 'peer.notify("report",state.status.state=="busy"?{}:'),
  );
  await world.launch('--name', 'ada', 'stand-in');
  await world.dm('ada', hold(world).directive);
  expect((await world.until('ada', 'waiting')).detail).toContain('nexus restart ada');
  await expect.poll(() => world.nexus('daemon', 'logs')).toContain('could not be followed');
});

test('a child that cannot be killed is named, and blocks neither stop, nor a revival, nor rm', async () => {
  const world = alteredWorld(({ preload, patch }, root) => {
    for (const bundle of ['daemon.cjs', 'host.cjs']) patch(bundle, /\bGRACE_MS=3e3/g, 'GRACE_MS=200');
    preload(`
      const fs = require('node:fs');
      const kill = process.kill;
      process.kill = (pid, signal) => {
        if (!fs.existsSync('${root}/pid') || pid !== Number(fs.readFileSync('${root}/pid', 'utf8'))) return kill(pid, signal);
        throw Object.assign(new Error('kill EPERM'), { code: 'EPERM' });
      };`);
  });
  await world.launch('--name', 'ada', 'stand-in');
  await world.ask('ada', `[[shell sleep 600 >/dev/null 2>&1 & echo $! > ${world.root}/pid]]`);
  const child = identify(Number(readFileSync(join(world.root, 'pid'), 'utf8')))!;

  expect(await world.nexus('stop', 'ada')).toContain(`Process ${child.pid} could not be ended`);
  expect(await world.ask('ada', 'hello')).toBe('echo: hello');
  expect((await world.attempt(['doctor'])).stdout).toContain(`Process ${child.pid}`);
  expect(await world.json('rm', 'ada')).toMatchObject({ leftRunning: [child.pid] });
  expect(isAlive(child)).toBe(true);
});

test('restart, rename and interrupt act once when their answer is lost', async () => {
  const world = alteredWorld(({ patch, preload }, root) => {
    patch('daemon.cjs', 'HANDLERS[method](', 'globalThis.losing(method,HANDLERS[method])(');
    preload(`
      const fs = require('node:fs');
      globalThis.losing = (method, handler) => async (...args) => {
        fs.appendFileSync('${root}/handled', method + '\\n');
        const result = await handler(...args);
        if (!fs.existsSync('${root}/lose-' + method)) return result;
        fs.rmSync('${root}/lose-' + method);
        process.kill(process.pid, 'SIGKILL');
      };`);
  });
  await world.launch('--name', 'ada', 'stand-in');
  await world.untilMessage((await world.dm('ada', hold(world).directive)).id, 'delivered');
  const later = await world.dm('ada', hold(world).directive, '--timing', 'yield_turn');
  const withAnswerLost = async (...args: string[]) => {
    world.write(`lose-${args[0]}`, '');
    expect(await world.failure(args)).toMatchObject({ exitCode: 1, code: 'disconnected' });
    expect(
      readFileSync(join(world.root, 'handled'), 'utf8')
        .split('\n')
        .filter((each) => each === args[0]),
    ).toHaveLength(1);
  };

  await withAnswerLost('interrupt', 'ada');
  await world.untilMessage(later.id, 'delivered');
  await withAnswerLost('restart', 'ada');
  await withAnswerLost('rename', 'ada', 'bea');
  expect(await world.show('bea')).toMatchObject({ state: 'idle' });
  expect(seen(world, 'start')).toHaveLength(2);
});

test('a frozen daemon is named by every command, and a restart replaces it', async () => {
  const world = await worldWith('ada');
  const { directive, release } = hold(world);
  const waiting = world.failure(['dm', 'ada', directive, '--wait']);
  await expect.poll(() => batches(world)).toHaveLength(1);
  const daemon = identify((await world.json<{ pid: number }>('daemon', 'status')).pid)!;
  process.kill(daemon.pid, 'SIGSTOP');

  const frozen = `(process ${daemon.pid}) is frozen`;
  const [doctor, ...failures] = await Promise.all([
    world.attempt(['doctor']),
    world.failure(['daemon', 'status']),
    world.failure(['dm', 'ada', 'hello', '--wait', '--timeout', '3s']),
    waiting,
  ]);
  expect(doctor).toMatchObject({ exitCode: 1, stdout: expect.stringContaining(frozen) as string });
  const failure = { exitCode: 1, code: 'daemon_unreachable', message: expect.stringContaining(frozen) as string };
  expect(failures).toEqual([failure, failure, failure]);

  expect(await world.json('daemon', 'restart')).toMatchObject({ running: true });
  expect(isAlive(daemon)).toBe(false);
  release();
  await world.nexus('wait', 'ada');
  expect(await world.json<Message[]>('messages')).toMatchObject([{ state: 'done' }]);
});

test('a frozen host is named, and its agent goes on when it thaws', async () => {
  const world = alteredWorld(({ patch }) => patch('daemon.cjs', 'HOST_ANSWER_MS=1e4', 'HOST_ANSWER_MS=2e3'));
  const ada = await world.launch('--name', 'ada', 'stand-in');
  await world.untilMessage((await world.dm('ada', hold(world).directive)).id, 'delivered');
  const { pid } = world.descriptor(ada).runtime!.host;
  process.kill(pid, 'SIGSTOP');

  const silent = expect.stringContaining(`(process ${pid}) does not answer`) as string;
  expect(await world.failure(['interrupt', 'ada'])).toMatchObject({ exitCode: 1, message: silent });
  expect(await world.json<Agent>('wait', 'ada', '--until', 'waiting')).toMatchObject({ detail: silent });
  expect((await world.attempt(['doctor'])).stdout).toContain(`(process ${pid}) does not answer`);
  process.kill(pid, 'SIGCONT');
  expect(await world.ask('ada', 'hello')).toBe('echo: hello');

  // An approval that lands after its sender was told of the silence is still on record.
  const env = { NEXUS_TOKEN: await world.nexus('register', '--name', 'ci') };
  await world.dm('ada', '[[ask git push]]');
  await world.until('ada', 'waiting');
  process.kill(pid, 'SIGSTOP');
  expect((await world.failure(['approve', 'ada'], { env })).message).toContain('it will still do this');
  process.kill(pid, 'SIGCONT');
  await expect.poll(() => world.nexus('log', 'ada')).toContain('Approved by ci');
});

const OUTPUTS = [['a file that cannot grow', 'ulimit -f 1; exec "$@" > out', 'EFBIG']];
if (existsSync('/dev/full')) OUTPUTS.push(['a full device', 'exec "$@" > /dev/full', 'ENOSPC']);

test.each(OUTPUTS)('output to %s exits 1, with the cause', async (_, redirect, code) => {
  const world = await worldWith('ada');
  const commands = [['dm', 'ada', 'x'.repeat(5000), '--wait'], ['log', 'ada'], ['log', 'ada', '--json'], ['--help']];
  for (const args of commands) {
    const { exitCode, stderr } = await world.run('sh', ['-c', redirect, 'sh', 'nexus', ...args]);
    expect([args[0], exitCode]).toEqual([args[0], 1]);
    expect(stderr).toMatch(new RegExp(`^Error: The output could not be written \\(${code}[^\\n]*$`));
  }
});
