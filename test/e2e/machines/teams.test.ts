import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Agent } from '../../../src/protocol/agent.js';
import { linkedMachine } from '../../support/machines.js';
import { seen, worldWith } from '../../support/stand-in/install.js';

const TEAM = `on = "box"
cwd = "app"

[agents.ada]
harness = "stand-in"
on = "local"
accept-from = ["human", "bea@box"]

[agents.bea]
harness = "stand-in"
`;

async function withShop() {
  const here = await worldWith();
  const way = await linkedMachine(here);
  for (const { home } of [here, way.far]) here.directory(join(home, 'shop/app'));
  return { here, ...way, cwd: join(here.home, 'shop') };
}

test('a directory is one over there, by default the same under that home', async () => {
  const { here, far, cwd } = await withShop();
  const launch = (...flags: string[]) => here.attempt(['launch', '--on', 'box', ...flags, 'stand-in'], { cwd });
  const cwdOf = async (...flags: string[]) => (JSON.parse((await launch('--json', ...flags)).stdout) as Agent).cwd;
  const [address, id] = (await launch('--name', 'bea')).stdout.split(':') as [string, string];
  expect(address).toBe('bea@box');
  expect(await here.show(id)).toMatchObject({ name: 'bea', machine: 'box', cwd: join(far.home, 'shop') });
  expect(await cwdOf('--cwd', 'app')).toBe(join(far.home, 'shop/app'));
  expect(await cwdOf('--cwd', '~')).toBe(far.home);
  expect(await cwdOf('--cwd', far.project)).toBe(far.project);
  expect((await launch('--cwd', join(here.home, 'only there'))).stderr).toContain("--cwd '~/only there'");

  const nexus = await here.client();
  expect((await nexus.launch({ harness: 'stand-in', on: 'box', cwd: '~/shop' })).cwd).toBe(join(far.home, 'shop'));
  const ran = await here.attempt(['run', '--on', 'box', '--name', 'once', '-m', 'hi', 'stand-in'], { cwd });
  expect(ran).toMatchObject({ exitCode: 0, stdout: 'echo: hi' });
  expect((await nexus.members()).map(({ name }) => name)).not.toContain('once');
});

test('a team spans machines, and neither a changed "on" nor a lost link makes a twin', async () => {
  const { here, far, wire, cwd } = await withShop();
  const file = here.write(join(cwd, 'nexus.toml'), TEAM);
  expect(await here.json('up', file)).toMatchObject([
    { action: 'launched', agent: { name: 'ada', machine: null, cwd: join(cwd, 'app') } },
    { action: 'launched', agent: { name: 'bea', machine: 'box', cwd: join(far.home, 'shop/app') } },
  ]);
  expect(await here.json('up', file)).toMatchObject([0, 1].map(() => ({ action: 'running', changed: false })));
  expect(await here.ask('bea@box', '[[mcp dm {"to":"ada@laptop","message":"hi","wait":true}]]')).toBe('echo: hi');
  expect((await far.failure(['dm', 'ada@laptop', '-m', 'not bea', '--wait'])).exitCode).toBe(1);
  expect(await here.nexus('down', file)).toMatch(/^ada is offline\nbea@box is offline$/);

  const moved = `${TEAM}on = "local"\n`;
  here.write(file, moved);
  expect(await here.nexus('up', file)).toMatch(/bea@box is idle \(revived\)\n.*run "nexus rm bea@box" and "nexus up"/);

  wire.silence();
  wire.cut();
  await expect.poll(async () => (await here.show('bea@box')).reachable).toBe(false);
  here.write(file, `${moved}[agents.cy]\nharness = "stand-in"\n[agents.di]\nharness = "stand-in"\non = "local"\n`);
  const cutOff = await here.attempt(['up', file, '--json']);
  expect(cutOff.exitCode).toBe(1);
  expect(JSON.parse(cutOff.stdout)).toMatchObject([
    { name: 'ada', action: 'running' },
    { name: 'bea', action: 'failed', changed: true, error: { code: 'unreachable' } },
    { name: 'cy', action: 'failed', error: { code: 'unreachable' } },
    { name: 'di', action: 'launched' },
  ]);
  const down = await here.attempt(['down', file]);
  expect(down).toMatchObject({ exitCode: 1, stdout: 'ada is offline\ndi is offline' });
  expect(down.stderr).toContain('bea@box did not stop');
  expect([seen(here, 'start').length, seen(far, 'start').length]).toEqual([3, 2]);
});

test('scopes hold across machines', async () => {
  const { here, far, wire, cwd } = await withShop();
  const file = here.write(join(cwd, 'nexus.toml'), `scope = "api"\n${TEAM}`);
  await here.nexus('up', file);
  expect(here.descriptor(await here.show('ada')).acceptFrom).toEqual(['human', 'api/bea@box']);
  await far.launch('--name', 'web/bea', 'stand-in');
  expect((await here.failure(['stop', 'bea@box'])).message).toContain('api/bea@box, web/bea@box');
  const asked = await here.attempt(['dm', 'bea@box', '-m', 'hi', '--wait', '--json'], { cwd });
  expect(JSON.parse(asked.stdout)).toMatchObject({ to: 'api/bea@box', answer: 'echo: hi' });
  const bea = await far.client({ NEXUS_TOKEN: far.descriptor(await far.show('api/bea')).token! });
  expect(await bea.ask('ada@laptop', 'back')).toMatchObject({ to: 'api/ada@laptop', outcome: 'completed' });
  expect(await here.json('rename', 'web/bea@box', 'cy@box')).toMatchObject({ name: 'web/cy' });

  here.write(file, `scope = "shop"\n${TEAM}`);
  wire.silence();
  wire.cut();
  await expect.poll(async () => (await here.show('api/bea@box')).reachable).toBe(false);
  expect((await here.attempt(['up', file])).stderr).not.toContain('no longer in the file');
  wire.repair();
  wire.cut();
  await here.nexus('machine', 'connect', 'box');
  expect(await here.json('up', file)).toMatchObject(
    ['shop/ada', 'shop/bea'].map((name) => ({ action: 'running', agent: { name } })),
  );
});
