// What a person may type for an agent, and whether the advice that they get works where they are.
import { expect, test } from 'vitest';
import { writeProfile } from '../../support/machines.js';
import { seen } from '../../support/stand-in/install.js';
import { pair, untilLink } from './pair.js';

test('an agent answers to its full address on its own machine, and a faulty address is explained', async () => {
  const { here, far } = await pair();

  expect(await far.ask('bea@box', 'one')).toBe('echo: one');
  expect(await here.ask('Ada@Laptop', 'two')).toBe('echo: two');
  expect(await here.show('ada@local')).toMatchObject({ name: 'ada', machine: null });
  await here.launch('--name', 'cy', '--accept-from', 'human@laptop', 'stand-in');
  expect(await here.ask('cy', 'three')).toBe('echo: three');
  for (const agent of ['bea@', '@box', 'bea@box@box'])
    await expect(here.show(agent)).rejects.toThrow(`"${agent}" is not an address.`);
  await expect(here.show('bee@box')).rejects.toThrow('Did you mean "bea@box"?');
  expect((await here.failure(['launch', '--on', 'box', 'nope'])).message).toContain('"nexus harness list" on box');
  expect((await far.failure(['machine', 'connect', 'laptop'])).message).toContain('Run "nexus machines" there');
  expect(await here.failure(['rename', 'bea@box', 'di@gpu'])).toMatchObject({ code: 'bad_usage' });
  expect(await here.json('rename', 'bea@box', 'di@box')).toMatchObject({ name: 'di', machine: 'box' });
});

test('a restart renews the login environment of a far agent, unless it would lose a variable', async () => {
  const { here, far } = await pair();
  await far.attempt(['launch', '--name', 'cy', 'stand-in'], { env: { OWN_KEY: 'own' } });
  far.env.KEY = 'new';
  writeProfile(far);
  // A new link looks at the login afresh.
  await here.nexus('daemon', 'restart');

  await here.nexus('restart', 'bea@box');
  expect((await here.attempt(['restart', 'cy@box'])).stderr).toContain('variables that a login lacks');

  for (const agent of ['bea', 'cy']) await here.ask(`${agent}@box`, `[[shell echo "$KEY,$OWN_KEY" > ${agent}]]`);
  expect(far.files(far.project)).toEqual({ bea: 'new,\n', cy: ',own\n' });
});

test('restore names a machine that has rebooted, and starts nothing there', async () => {
  const { here, far, box } = await pair();
  await here.nexus('daemon', 'stop');
  box.wire.cut();
  await far.reboot();
  await untilLink(here, 'up');

  expect((await here.attempt(['restore'])).stderr).toContain('Run "nexus restore" there, or "nexus resume bea@box".');
  expect(seen(far, 'start')).toHaveLength(1);
  await here.nexus('resume', 'bea@box');
  expect((await here.attempt(['restore'])).stderr).toBe('');
});
