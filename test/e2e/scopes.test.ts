import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import type { Agent } from '../../src/protocol/agent.js';
import { makeRepository } from '../support/repository.js';
import { worldWith } from '../support/stand-in/install.js';
import type { World } from '../support/world.js';

const TEAM = `[agents.lead]
harness = "stand-in"

[agents.reviewer]
harness = "stand-in"
accept-from = ["human", "Lead", "ci"]
`;

/** A client that acts as that agent. */
async function clientOf(world: World, name: string) {
  return world.client({ NEXUS_TOKEN: world.descriptor(await world.show(name)).token! });
}

test('a bare name is the unscoped agent, then the one in scope, then the only match', async () => {
  const world = await worldWith();
  const nexus = await world.client();
  for (const name of ['API/Reviewer', 'web/reviewer', 'web/solo']) await nexus.calls.call('register', { name });
  const file = world.write('api/nexus.toml', 'scope = "Api"\nmisspelt = 1');
  const cwd = world.directory('api/src');
  const meant = async () => {
    const { stdout } = await world.attempt(['dm', 'REVIEWER', '-m', 'hi', '--json'], { cwd });
    const { to, error } = JSON.parse(stdout) as { to?: string; error?: { message: string } };
    return to ?? error?.message;
  };
  const ambiguous = 'More than one agent is called "reviewer": api/reviewer, web/reviewer. Give the whole name.';
  expect(await world.failure(['rm', 'reviewer'])).toMatchObject({ code: 'bad_usage', message: ambiguous });
  expect(await meant()).toBe('api/reviewer');
  expect((await nexus.show('solo@local')).name).toBe('web/solo');
  await expect(nexus.show('slo')).rejects.toThrow('Did you mean "solo"?');
  const solo = await clientOf(world, 'solo');
  expect((await solo.send('reviewer', 'hi')).to).toBe('web/reviewer');
  expect(await world.nexus('autocomplete', '--words', 'nexus\nshow\nso')).toBe('solo');

  world.write(file, 'scope = "api');
  expect(await meant()).toContain(`${ambiguous}\nThe scope of this directory is not known. ${file}:1:`);

  const rename = (agent: string, name: string) => nexus.calls.call('rename', { agent, name });
  expect((await rename('solo', 'duo')).name).toBe('web/duo');
  expect((await solo.calls.call('register', { name: 'helper' })).name).toBe('web/helper');
  await expect(rename('duo', 'reviewer')).rejects.toThrow('Choose another, such as "web/reviewer-2".');
  const { stderr } = await world.attempt(['rename', 'duo', '/reviewer']);
  expect(stderr).toContain('no longer api/reviewer, web/reviewer');
  expect(await meant()).toBe('reviewer');

  for (const name of ['a/b/c', '/x', 'x/', 'api/9', 'a b/c', '../x'])
    await expect(rename('reviewer', name)).rejects.toThrow('is not a valid');
  for (const name of ['human/x', 'x/human', 'x/all', 's_1/x', 'x/s_1'])
    await expect(rename('reviewer', name)).rejects.toThrow('is reserved');
});

test('a team follows its scope with all that it has, and takes mail from its own', async () => {
  const world = await worldWith();
  const nexus = await world.client();
  await nexus.calls.call('register', { name: 'ci' });
  const file = world.write(join(world.project, 'nexus.toml'), TEAM);
  const before = await world.json<{ agent: Agent }[]>('up');
  await world.ask('reviewer', 'APPLE');

  world.write(file, `scope = "api"\n${TEAM}`);
  const { stdout, stderr } = await world.attempt(['up', '--json']);
  expect(stderr).toContain('reviewer is now api/reviewer.');
  expect(JSON.parse(stdout)).toMatchObject(
    before.map(({ agent: { name, pid } }) => ({
      action: 'running',
      changed: false,
      agent: { name: `api/${name}`, pid },
    })),
  );
  expect(await world.ask('reviewer', '[[history]]')).toContain('APPLE');
  const senders = async (name: string) => world.descriptor(await nexus.show(name)).acceptFrom;
  expect(await senders('api/reviewer')).toEqual(['human', 'api/lead', 'ci']);

  // An agent's own children join its scope, and one outside may not take the bare name.
  const lead = await clientOf(world, 'lead');
  const child = await lead.launch({ harness: 'stand-in', cwd: world.project });
  const claim = async (id: string, name: string) => (await clientOf(world, id)).calls.call('claimName', { name });
  expect((await claim(child.sessionId, 'scout')).name).toBe('api/scout');
  expect(await world.json('set', 'scout', '--name', 'guide', '--accept-from', 'lead')).toMatchObject({
    name: 'api/guide',
  });
  expect(await senders('guide')).toEqual(['api/lead']);
  await world.nexus('rename', 'guide', 'scout');
  const stranger = await nexus.launch({ harness: 'stand-in', cwd: world.project });
  await expect(claim(stranger.sessionId, 'scout')).rejects.toThrow('api/scout goes by "scout"');

  await nexus.calls.call('rename', { agent: stranger.sessionId, name: 'lead' });
  const web = world.write('web/nexus.toml', `scope = "web"\n${TEAM.replace('"ci"', '"scout"')}`);
  expect((await world.attempt(['up', web])).stderr).toContain('"scout" in accept-from does not let in api/scout');
  expect(await senders('web/reviewer')).toEqual(['human', 'web/lead', 'web/scout', 'scout']);
  expect((await lead.send('reviewer', 'mine')).to).toBe('api/reviewer');
  await expect(lead.send('web/reviewer', 'theirs')).rejects.toThrow('takes messages only from');

  world.write(file, TEAM);
  expect((await world.failure(['up'])).message).toContain('api/lead cannot become lead: The name "lead" is taken');
  expect(await nexus.members()).toHaveLength(7);
});

test('a scoped worktree stands beside that of an agent named as the scope, and a bare name in "hire" is its own', async () => {
  const world = await worldWith();
  await makeRepository(world);
  world.write(join(world.project, 'nexus.toml'), 'scope = "api"\n[work]\nharness = "stand-in"\nhire = ["lock"]');
  await world.launch('--name', 'api', '--worktree', 'stand-in');
  const { worktree } = await world.launch('--name', 'api/lock', '--worktree', 'stand-in');
  expect([worktree?.branch, basename(worktree!.path)]).toEqual(['nexus/api--lock', 'my project-api--lock']);
  await world.launch('--name', 'web/lock', 'stand-in');
  const hire = async (name: string) =>
    (await clientOf(world, name)).calls.call('addTask', { mark: 'm_1', text: 'x', cwd: '/', check: 'true' });
  await expect(hire('web/lock')).rejects.toThrow('web/lock may not add tasks');
  await expect(hire('api/lock')).rejects.toThrow("A task of api/lock's runs by the user's settings");

  world.write(join(worktree!.path, 'new.txt'), 'work');
  expect(await world.nexus('diff', 'lock')).toContain('new.txt');
  expect(await world.json('rm', 'lock', '--force')).toMatchObject({
    name: 'api/lock',
    savedAs: expect.stringMatching(/^refs\/nexus\/saved\/my_project-api--lock-/) as string,
  });
});
