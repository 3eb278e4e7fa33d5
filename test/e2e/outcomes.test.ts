import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Agent } from '../../src/protocol/agent.js';
import { identify, isAlive } from '../../src/system/processes.js';
import { commitFile, makeRepository } from '../support/repository.js';
import { batches, hold, worldWith } from '../support/stand-in/install.js';
import { follow } from '../support/stream.js';
import type { World } from '../support/world.js';

async function finish(world: World, agent: string, body: string) {
  const sent = await world.dm(agent, body);
  await world.until(agent, 'idle');
  return world.message(sent.id);
}

async function holdTurn(world: World, agent: string) {
  const turn = hold(world);
  const { id } = await world.dm(agent, turn.directive);
  await world.untilMessage(id, 'delivered');
  return { ...turn, id };
}

const lastTurn = async (world: World, agent = 'ada') => (await world.show(agent)).lastTurn;
const names = (agents: Agent[]) => agents.map(({ name }) => name);

describe('the last turn', () => {
  test('tells finished, failed and never asked apart, while all three are idle', async () => {
    const world = await worldWith('ada', 'bea', 'cy');
    expect(await finish(world, 'ada', '[[say \nAll green.\nIn detail: much.]]')).toMatchObject({
      outcome: 'completed',
    });
    expect(await finish(world, 'bea', '[[fail]]')).toMatchObject({ outcome: 'failed' });

    expect(await world.json('members')).toMatchObject([
      { state: 'idle', lastTurn: { outcome: 'completed', error: null, seen: false, summary: 'All green.' } },
      { state: 'idle', lastTurn: { outcome: 'failed', error: { code: 'harness_error' }, seen: false }, deadLetters: 1 },
      { state: 'idle', lastTurn: null },
    ]);
    expect(await world.nexus('members')).toMatch(/ada +done .*All green\.\nbea +failed .*provider is down.*\ncy +idle/);
  });

  test('is seen once a person reads the log or takes the answer, and not when an agent does', async () => {
    const world = await worldWith('ada', 'bea');
    await finish(world, 'ada', 'one');
    await world.ask('bea', '[[mcp read_log {"agent":"ada"}]]');
    await world.nexus('show', 'ada');
    expect(await lastTurn(world)).toMatchObject({ seen: false });
    expect(await lastTurn(world, 'bea')).toMatchObject({ seen: true });

    await world.nexus('log', 'ada');
    expect(await lastTurn(world)).toMatchObject({ seen: true });
    await world.ask('bea', '[[mcp dm {"to":"ada","message":"two","wait":true}]]');
    expect(await lastTurn(world)).toMatchObject({ summary: 'echo: two', seen: false });
  });

  test('outlasts the daemon and the agent, seen or not', async () => {
    const world = await worldWith('ada', 'bea');
    await finish(world, 'ada', 'one');
    await world.ask('bea', 'two');
    const before = [await lastTurn(world), await lastTurn(world, 'bea')];
    await world.nexus('stop', 'ada');
    await world.nexus('daemon', 'restart');
    expect([await lastTurn(world), await lastTurn(world, 'bea')]).toEqual(before);
    expect(await world.nexus('members')).toMatch(/ada +done, offline/);
  });

  test('has failed when a crash cuts it', async () => {
    const world = await worldWith('ada');
    await holdTurn(world, 'ada');
    await world.killHarness('ada');
    expect((await world.until('ada', 'offline')).lastTurn).toMatchObject({
      outcome: 'failed',
      error: { code: 'harness_exited' },
      seen: false,
    });
  });

  test('has failed when everything is killed at once, as at a reboot', async () => {
    const world = await worldWith('ada');
    await world.ask('ada', 'one');
    await holdTurn(world, 'ada');
    const victims = (await world.agentProcesses()).flatMap(({ pid }) => identify(pid) ?? []);
    for (const { pid } of victims) process.kill(pid, 'SIGSTOP');
    await world.killDaemon();
    for (const { pid } of victims) process.kill(pid, 'SIGKILL');
    await expect.poll(() => victims.some(isAlive)).toBe(false);
    expect((await world.until('ada', 'offline')).lastTurn).toMatchObject({ turn: 2, outcome: 'failed', seen: false });
  });

  test('is no news when a person stopped or interrupted it', async () => {
    const world = await worldWith('ada', 'bea');
    for (const name of ['ada', 'bea']) await holdTurn(world, name);
    await world.nexus('stop', 'ada');
    await world.nexus('interrupt', 'bea');
    await world.until('bea', 'idle');
    expect(await world.nexus('members')).toMatch(/ada +offline.*\nbea +idle/);
  });
});

test("a worktree's dirty files and commits follow the agent's turns and the user's own git", async () => {
  const world = await worldWith();
  const git = await makeRepository(world);
  const { cwd } = await world.launch('--name', 'ada', '--worktree', 'stand-in');
  const events = follow<{ type: string; agent?: Agent }>(world, ['events']);
  await events.until(({ type }) => type === 'roster');
  const becomes = (dirtyFiles: number, ahead: number) =>
    events.until(({ agent }) => agent?.worktree?.dirtyFiles === dirtyFiles && agent.worktree.ahead === ahead);

  await world.ask('ada', '[[shell touch one two built]]');
  await becomes(2, 0);
  await commitFile(world, git, cwd, 'one');
  await becomes(1, 1);
  expect(await world.nexus('members')).toContain('1 dirty, 1 ahead');
});

describe('--strict', () => {
  test.each([
    { flags: [], exitCode: 0 },
    { flags: ['--strict'], exitCode: 1 },
  ])('dm --wait $flags says that its turn was cut, and exits $exitCode', async ({ flags, exitCode }) => {
    const world = await worldWith('ada');
    const asking = world.attempt(['dm', 'ada', hold(world).directive, '--wait', ...flags]);
    await expect.poll(() => world.json('messages')).toMatchObject([{ state: 'delivered' }]);
    await world.nexus('interrupt', 'ada');
    expect(await asking).toMatchObject({ exitCode, stdout: 'holding' });
    expect((await asking).stderr).toContain('turn was cut short');
    expect(await world.json('messages')).toMatchObject([{ state: 'done', outcome: 'interrupted' }]);
  });

  test('wait exits 1 unless the last turn completed, and says why', async () => {
    const world = await worldWith('ada');
    const strictly = async () => {
      const { exitCode, stderr } = await world.attempt(['wait', 'ada', '--strict']);
      return `${exitCode} ${stderr}`;
    };
    expect(await strictly()).toMatch(/^1 .*no turn/);
    await world.dm('ada', '[[fail]]');
    expect(await strictly()).toMatch(/^1 .*provider is down/);
    expect(await world.attempt(['wait', 'ada'])).toMatchObject({ exitCode: 0 });
    await world.dm('ada', 'hello');
    expect(await strictly()).toBe('0 ');
    await world.dm('ada', '[[limit]]');
    expect(await strictly()).toMatch(/^1 .*limit/);
  });
});

describe('several agents', () => {
  test('wait takes all of them, or the first', async () => {
    const world = await worldWith('ada', 'bea');
    const [ada, bea] = [await holdTurn(world, 'ada'), await holdTurn(world, 'bea')];
    expect(await world.failure(['wait', 'ada', 'bea', '--timeout', '1s'])).toMatchObject({ exitCode: 4 });
    bea.release();
    expect(await world.json('wait', '--any', 'ada', 'bea')).toMatchObject({ name: 'bea' });
    ada.release();
    expect(names(await world.json('wait', 'ada', 'bea'))).toEqual(['ada', 'bea']);
  });

  test('--project acts on that project alone', async () => {
    const world = await worldWith('other');
    for (const name of ['ada', 'bea']) await world.launch('--name', name, '--project', 'shop', 'stand-in');
    const states = async (command: string) =>
      (await world.json<Agent[]>(command, '--project', 'shop')).map(({ name, state }) => `${name} ${state}`);
    expect(await states('stop')).toEqual(['ada offline', 'bea offline']);
    expect(await states('resume')).toEqual(['ada idle', 'bea idle']);
    expect(await states('wait')).toEqual(['ada idle', 'bea idle']);
    const top = follow<Agent[]>(world, ['top', '--project', 'shop']);
    await top.until(() => true);
    expect(names(top.items()[0]!)).toEqual(['ada', 'bea']);
    await states('rm');
    expect(await world.json('members')).toMatchObject([{ name: 'other', state: 'idle' }]);
    expect(await world.failure(['stop', '--project', 'shop'])).toMatchObject({ exitCode: 3 });
  });

  test('one mistyped name stops the whole command before it acts', async () => {
    const world = await worldWith('ada', 'bea');
    expect(await world.failure(['rm', 'ada', 'bae'])).toMatchObject({ code: 'no_such_agent' });
    expect(await world.failure(['rm', 'ada', '--project', 'shop'])).toMatchObject({ code: 'bad_usage' });
    expect(names(await world.json('members'))).toEqual(['ada', 'bea']);
  });
});

describe('dead letters', () => {
  test('retry revives the agent, and sends them in their order before what followed', async () => {
    const world = await worldWith('ada');
    const mended = join(world.root, 'mended');
    const bodies = ['first', 'second'].map((word) => `${word} [[shell test -e ${mended} || kill -9 $PPID]]`);
    for (const body of bodies) await world.untilMessage((await world.dm('ada', body)).id, 'failed');
    await world.nexus('pause', 'ada');
    await world.dm('ada', 'then this');
    world.write(mended, '');

    expect(await world.nexus('retry', 'ada')).toContain('gets 2 dead letters again');

    expect(await world.until('ada', 'idle')).toMatchObject({ deadLetters: 0, lastTurn: { outcome: 'completed' } });
    expect(batches(world).slice(2).flat()).toEqual([...bodies, 'then this']);
    expect(await world.nexus('retry', 'ada')).toContain('no dead letters');
  });

  test('an agent that sent one is told, and is neither interrupted nor revived for that', async () => {
    const world = await worldWith('ada', 'bea', 'cy', 'dee');
    const [busy, failing] = [hold(world), hold(world)];
    const send = (to: string) => `[[mcp dm ${JSON.stringify({ to, message: 'work' })}]]`;
    await world.nexus('pause', 'cy');
    await world.nexus('pause', 'dee');
    const own = await world.dm('ada', `${send('cy')} ${busy.directive}`);
    await world.ask('bea', send('dee'));
    await world.nexus('stop', 'bea');
    await expect.poll(async () => (await world.show('cy')).queued).toBe(1);
    for (const name of ['cy', 'dee']) {
      await world.dm(name, `${failing.directive} [[fail]]`);
      await world.nexus('resume', name);
    }
    failing.release();

    for (const name of ['ada', 'bea']) await expect.poll(async () => (await world.show(name)).queued).toBe(1);
    expect(await world.json('members')).toMatchObject([{ state: 'busy' }, { state: 'offline' }, {}, {}]);
    busy.release();
    await world.until('ada', 'idle');
    expect(await world.message(own.id)).toMatchObject({ outcome: 'completed' });
    expect(batches(world).at(-1)).toEqual([expect.stringMatching(/^cy failed: .*provider is down/)]);
    expect(await world.show('bea')).toMatchObject({ state: 'offline' });
  });
});
