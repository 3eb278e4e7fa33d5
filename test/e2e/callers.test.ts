// Who is acting, and what they may do.
import { connect } from 'node:net';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import type { Agent } from '../../src/protocol/agent.js';
import type { NexusEvent } from '../../src/protocol/events.js';
import type { Message } from '../../src/protocol/message.js';
import { daemonSocket, latestGeneration } from '../../src/transport/daemon-address.js';
import { linePeer } from '../../src/transport/rpc.js';
import { makeRepository } from '../support/repository.js';
import { installStandInTui } from '../support/stand-in-tui/install.js';
import { seen, worldWith } from '../support/stand-in/install.js';
import { follow } from '../support/stream.js';
import type { World } from '../support/world.js';

/** Runs commands with an agent's own token, as its shell would. */
async function as(world: World, name: string) {
  const env = { NEXUS_TOKEN: world.descriptor(await world.show(name)).token! };
  const run = async (...args: string[]) => {
    const { exitCode, stdout, stderr } = await world.attempt(args, { env });
    if (exitCode !== 0) throw new Error(stderr);
    return stdout;
  };
  return { run, failure: (...args: string[]) => world.failure(args, { env }) };
}

/** What a script prints when ada's own shell tool runs it. */
async function inShell(world: World, script: string) {
  await world.ask('ada', `[[shell sh ${world.write('script', script)} > out 2>&1]]`);
  return world.files(world.project).out!.trim();
}

const notices = async (world: World, name: string) =>
  (await world.rows(name)).flatMap((row) => (row.kind === 'notice' && row.by ? row.text : []));

const BARE = 'env -i HOME="$HOME" PATH="$PATH"';
const SANDBOX = ['--user', '--map-root-user', '--pid', '--fork', '--mount-proc'];
const SCRUBS: [string, string][] = [
  ['the token', 'env -u NEXUS_TOKEN'],
  ['all but the home', `${BARE} NEXUS_HOME="$NEXUS_HOME"`],
];
// NEXUS_PORTABLE takes the route of a system that has no such namespaces.
if (!process.env.NEXUS_PORTABLE && !execaSync('unshare', [...SANDBOX, 'true'], { reject: false }).failed)
  SCRUBS.push(['all that, in a pid namespace', `${BARE} NEXUS_HOME="$NEXUS_HOME" unshare ${SANDBOX.join(' ')}`]);

test.each(SCRUBS)('an agent whose shell has lost %s is still that agent', async (_, scrub) => {
  const world = await worldWith('ada');
  await world.launch('--name', 'bea', '--accept-from', 'human', 'stand-in');
  const output = await inShell(world, `${scrub} nexus whoami; ${scrub} nexus dm bea hi`);
  expect(output).toMatch(/^ada:s_\w+\nError: bea takes messages only from human\.$/);
});

test('an orphan of its shell is that agent too, with nothing left in its environment', async () => {
  const world = await worldWith('ada');
  const orphan = `until [ -e go ]; do sleep 0.05; done; nexus whoami > who`;
  await inShell(world, `${BARE} NEXUS_HOME="$NEXUS_HOME" sh -c '${orphan}' > /dev/null 2>&1 &`);
  world.write('my project/go', '');
  await expect.poll(() => world.files(world.project).who).toMatch(/^ada:/);
});

test('where Nexus cannot tell who it is, it lets a caller look, refuses to act, and says why', async () => {
  const world = await worldWith('ada', 'bea');
  expect(await inShell(world, `${BARE} nexus whoami`)).toContain(`an agent of the home ${world.nexusHome}`);
  const bea = world.descriptor(await world.show('bea'));
  expect(await inShell(world, `NEXUS_TOKEN=${bea.token} nexus whoami`)).toContain(
    'runs under ada, with the NEXUS_TOKEN of bea',
  );

  await world.nexus('stop', 'bea');
  const env = { NEXUS_SESSION_ID: bea.sessionId, NEXUS_RUNTIME: bea.runtime!.id };
  for (const args of [
    ['whoami'],
    ['dm', 'ada', 'hi'],
    ['pause', 'ada'],
    ['launch', 'stand-in'],
    ['register', '--name', 'ci'],
  ])
    expect(await world.failure(args, { env })).toMatchObject({ exitCode: 1, code: 'unknown_caller' });
  expect(await world.attempt(['members'], { env })).toMatchObject({ exitCode: 0 });
  expect((await world.attempt(['doctor'], { env })).stdout).toContain('an agent that no longer runs');

  const socket = connect(daemonSocket(world.nexusHome, latestGeneration(world.nexusHome)));
  await expect(linePeer(socket, socket).request('pause', { agent: 'ada' })).rejects.toThrow('has not said who it is');
  socket.destroy();
});

test("an agent cannot rename itself, take a program's identity, or give out a name that another trusts", async () => {
  const world = await worldWith('ada', 'bea');
  await world.launch('--name', 'cy', '--accept-from', 'ci,lead', 'stand-in');
  const token = await world.nexus('register', '--name', 'ci');
  const ada = await as(world, 'ada');

  expect((await ada.failure('rename', 'ada', 'ann')).message).toContain('Only your user can rename you');
  for (const args of [
    ['register', '--name', 'ci'],
    ['register', '--name', 'lead'],
    ['rename', 'bea', 'lead'],
    ['launch', '--name', 'lead', 'stand-in'],
  ])
    expect(await ada.failure(...args)).toMatchObject({ exitCode: 1, code: 'forbidden' });
  expect((await world.attempt(['whoami'], { env: { NEXUS_TOKEN: token } })).stdout).toMatch(/^ci:/);

  // A script renews its token by registering again, with the current one or with one that has lapsed.
  for (let round = 0; round < 2; round++)
    expect(await world.attempt(['register', '--name', 'ci'], { env: { NEXUS_TOKEN: token } })).toMatchObject({
      exitCode: 0,
    });
});

test('what an agent does to another is recorded under its name, and a setting can forbid it', async () => {
  const world = await worldWith('ada', 'bea');
  const ada = await as(world, 'ada');
  const events = follow<NexusEvent>(world, ['events']);
  await events.until(({ type }) => type === 'roster');
  await world.dm('bea', '[[ask git push]]');
  await world.until('bea', 'waiting');

  for (const command of ['approve', 'pause', 'resume', 'restart', 'stop', 'pause']) await ada.run(command, 'bea');
  await world.nexus('resume', 'bea');
  const done = [
    'Approved by ada: git push',
    ...['Paused', 'Resumed', 'Restarted', 'Stopped', 'Paused'].map((verb) => `${verb} by ada.`),
  ];
  expect(await notices(world, 'bea')).toEqual(done);
  const rows = await world.rows('bea');
  expect(rows.map(({ seq }) => seq)).toEqual(rows.map((_, index) => index + 1));
  await events.until(
    (event) => event.type === 'action' && event.action === 'stop' && event.by === 'ada' && event.agent === 'bea',
  );

  world.write('nexus/config.toml', '[agents]\nforbid = ["launch", "approve", "resume", "stop", "rename"]');
  for (const args of [
    ['launch', 'stand-in'],
    ['approve', 'bea'],
    ['resume', 'bea'],
    ['rm', 'bea'],
    ['rename', 'bea', 'cy'],
  ])
    expect(await ada.failure(...args)).toMatchObject({
      code: 'forbidden',
      message: expect.stringContaining('agents.forbid') as string,
    });
  expect(await ada.run('dm', 'bea', 'hi', '--wait')).toBe('echo: hi');
  await world.nexus('rm', 'bea');
});

test("a child knows its parent, has its project, and takes its first prompt as the parent's word", async () => {
  const world = await worldWith();
  installStandInTui(world);
  await world.launch('--name', 'ada', '--project', 'shop', 'stand-in');
  const ada = await as(world, 'ada');
  await ada.run('launch', '--name', 'bea', '--accept-from', 'human', '--initial-prompt', 'begin', 'stand-in');
  await ada.run('launch', '--name', 'cy', '--project', 'docs', '--tmux', 'claude', '--', 'from argv');
  for (const name of ['bea', 'cy']) await world.nexus('wait', name);

  expect(seen(world, 'prompt')[0]!.text).toMatch(/^<nexus from="ada" kind="agent" id="m_\w+">begin</);
  for (const name of ['bea', 'cy']) {
    expect((await world.rows(name)).slice(0, 2)).toMatchObject([
      { text: 'Launched by ada.' },
      { kind: 'input', from: 'ada' },
    ]);
  }
  await world.nexus('rename', 'ada', 'ann');
  await world.nexus('rm', 'ann');
  expect(await world.json('members')).toMatchObject([
    { launchedBy: 'ann', project: 'shop' },
    { launchedBy: 'ann', project: 'docs' },
  ]);
});

test('each cap on launches refuses the agent and alerts the person once', async () => {
  const world = await worldWith('ada');
  world.write('nexus/config.toml', '[agents]\nmax_descendants = 3\nmax_depth = 2\nmax_launches = 4');
  const launchAs = async (parent: string, name: string) =>
    (await as(world, parent)).run('launch', '--name', name, 'stand-in');
  const ada = await as(world, 'ada');
  await launchAs('ada', 'child');
  await launchAs('child', 'grandchild');
  await expect(launchAs('grandchild', 'no')).rejects.toThrow('agents.max_depth');

  // Of two at once, only one gets the last place.
  const race = await Promise.allSettled([launchAs('ada', 'one'), launchAs('child', 'two')]);
  expect(race.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  await expect(launchAs('ada', 'no')).rejects.toThrow('ada has 3 living descendants');

  await ada.run('rm', 'grandchild');
  await launchAs('ada', 'fourth');
  await ada.run('stop', 'fourth');
  await ada.run('daemon', 'restart');
  expect(await ada.failure('launch', 'stand-in')).toMatchObject({ exitCode: 1, code: 'over_limit' });
  const caps = (await world.json<Message[]>('inbox')).map(({ from, body }) => `${from} ${/max_\w+/.exec(body)![0]}`);
  expect(caps).toEqual(['nexus max_depth', 'nexus max_descendants', 'nexus max_launches']);

  await world.dm('ada', 'go on');
  await launchAs('ada', 'fifth');
  expect(await world.json<Agent>('show', 'fifth')).toMatchObject({ launchedBy: 'ada' });
});

test('a prompt that a person types starts the count of launches again', async () => {
  const world = await worldWith();
  installStandInTui(world);
  world.write('nexus/config.toml', '[agents]\nmax_launches = 1');
  await world.launch('--name', 'ada', '--tmux', 'claude');
  const ada = await as(world, 'ada');
  const events = follow<NexusEvent>(world, ['events']);
  await events.until(({ type }) => type === 'roster');
  await ada.run('launch', 'stand-in');
  expect(await ada.failure('launch', 'stand-in')).toMatchObject({ code: 'over_limit' });
  await events.until((event) => event.type === 'alert' && event.kind === 'cap' && event.agent === 'ada');

  await world.press('ada', 'more please', 'Enter');
  await expect.poll(() => world.nexus('log', 'ada')).toContain('turn 1 completed');
  expect(await ada.run('launch', 'stand-in')).toMatch(/^unnamed:/);
});

test('an agent gets round no guard by way of a program that it registered', async () => {
  const world = await worldWith('ada');
  const env = { NEXUS_TOKEN: await (await as(world, 'ada')).run('register', '--name', 'puppet') };
  await world.dm('ada', '[[ask git push]]');
  await world.until('ada', 'waiting');
  expect((await world.failure(['approve', 'ada'], { env })).message).toContain('cannot approve its own request');
  expect((await world.failure(['rename', 'ada', 'ann'], { env })).message).toContain('puppet descends from ada');
});

test("a worktree's setup acts as whoever launched the agent, whatever its environment", async () => {
  const world = await worldWith('ada');
  await makeRepository(world);
  const ask = `nexus whoami; ${BARE} NEXUS_HOME="$NEXUS_HOME" nexus whoami`;
  world.write('nexus/config.toml', `[worktree]\nsetup = '(${ask}) | cut -d: -f1 >> "${world.project}/who"'`);
  await world.nexus('register', '--name', 'ci');
  for (const name of ['ada', 'ci']) await (await as(world, name)).run('launch', '--worktree', 'stand-in');
  await world.launch('--worktree', 'stand-in');
  expect(world.files(world.project).who).toBe('ada\nada\nci\nci\nhuman\nhuman\n');
});

test('a slip in the settings does not lift what they forbid', async () => {
  const world = await worldWith('ada', 'bea');
  const ada = await as(world, 'ada');
  await world.nexus('daemon', 'stop');
  world.write('nexus/config.toml', 'hop_limit = 0\n[agents]\nforbid = ["stop"]');
  expect(await ada.failure('stop', 'bea')).toMatchObject({ code: 'forbidden' });
  world.write('nexus/config.toml', 'hop_limit = 0\n# forbid = ["stop"]');
  await ada.run('stop', 'bea');
});

test('the alert command is no sign that a person is there', async () => {
  const world = await worldWith('ada', 'bea');
  world.write('nexus/config.toml', '[agents]\nmax_launches = 1\n[alerts]\ncommand = "nexus dm bea -m alert"');
  const ada = await as(world, 'ada');
  await ada.run('launch', 'stand-in');
  expect(await ada.failure('launch', 'stand-in')).toMatchObject({ code: 'over_limit' });
  await expect.poll(() => world.nexus('log', 'bea')).toContain('echo: alert');
  expect(await ada.failure('launch', 'stand-in')).toMatchObject({ code: 'over_limit' });
});
