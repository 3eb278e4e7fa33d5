import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Adoptable } from '../../../../src/protocol/adoption.js';
import type { Agent } from '../../../../src/protocol/agent.js';
import { variablesOf } from '../../../../src/system/process-details.js';
import { hold, seen } from '../../../support/stand-in/install.js';
import { about, IDLE_TUI, paneOf, panes } from '../desk.js';
import { BASH, handWorld, HISTORY, openPane, startByHand, tuis } from './by-hand.js';

const refusal = (text: string) => ({ message: expect.stringContaining(text) as string });

test('it waits until the TUI is idle, and keeps its pane, conversation, directory, arguments and variables', async () => {
  const world = handWorld();
  const nexus = await world.client();
  const [cwd, account] = [world.directory('my project/api'), world.directory('second')];
  const line = `cd api; CLAUDE_CONFIG_DIR=${account} KEY=s3cret claude --model opus`;
  const person = await openPane(world, ...BASH);
  const turn = hold(world);
  await person.enter(line);
  await person.sees(IDLE_TUI);
  await person.enter(`early ${turn.directive}`);
  await person.sees('holding');
  const [{ pid, ...listed }] = await world.json<[Adoptable]>('adopt');
  expect(listed).toMatchObject({
    pane: person.pane,
    harness: 'claude',
    cwd,
    argv: ['--model', 'opus'],
    busyWith: 'a turn',
  });
  expect(await world.nexus('autocomplete', '--words', 'nexus\nadopt\n')).toBe(person.pane);

  const notices: string[] = [];
  const onProgress = (text: string) => void notices.push(text);
  const quit = new AbortController();
  const givenUp = nexus.adopt(person.pane, { name: 'bea' }, { onProgress, signal: quit.signal });
  await expect.poll(() => notices.join()).toMatch(/has a turn.*will be restarted/);
  quit.abort();
  await expect(givenUp).rejects.toThrow();

  const adopting = nexus.adopt('0:0.0', { name: 'ada', role: 'tester' }, { onProgress });
  await person.press('x');
  turn.release();
  await expect.poll(() => notices.join()).toContain('has a draft');
  expect([await tuis(world), await nexus.members()]).toEqual([[pid], []]);
  await person.press('BSpace');
  const other = await world.tmux('split-window', '-d', '-P', '-F', '#{pane_id}', '-t', person.pane, 'cat');
  await world.tmux(
    'set-option',
    '-w',
    '-t',
    person.pane,
    'synchronize-panes',
    'on',
    ';',
    'copy-mode',
    '-t',
    person.pane,
  );
  const ada = await adopting;

  expect(ada).toMatchObject({
    state: 'idle',
    role: 'tester',
    cwd,
    resumeId: listed.resumeId,
    tmux: { pane: person.pane },
  });
  expect([await tuis(world), (await nexus.members()).length]).toEqual([[ada.pid], 1]);
  expect(seen(world, 'start').at(-1)!.argv!.slice(-3)).toEqual([`--resume=${listed.resumeId}`, '--model', 'opus']);
  expect(variablesOf(ada.pid!)).toEqual(expect.arrayContaining(['KEY=s3cret', `CLAUDE_CONFIG_DIR=${account}`]));
  expect(JSON.stringify(world.files(world.nexusHome))).not.toContain('s3cret');
  expect(await world.ask('ada', HISTORY)).toContain('early');
  expect((await world.tmux('capture-pane', '-p', '-t', other)).trim()).toBe('');
  expect(await world.json('adopt', person.pane, '--name', 'ada')).toMatchObject({ pid: ada.pid });
  expect(await world.failure(['adopt', person.pane, '--name', 'cy'])).toMatchObject(refusal('already that of ada'));
});

test.for([
  { shell: ['zsh', '-f'], home: "it's $a home!" },
  { shell: ['dash', '-i'], home: 'nexus' },
])('$shell.0 is there after each end, and lends its pane again while it has nothing typed', async ({ shell, home }) => {
  const world = handWorld();
  world.env.NEXUS_HOME = join(world.root, home);
  const person = await startByHand(world, shell, 'kept=mine; STAND_IN_RUDE=1 claude');
  const isBack = async (word: string) => {
    await expect.poll(() => person.about('#{pane_current_command}#{@nexus_agent}')).toBe(shell[0]);
    expect(await person.about('#{alternate_on}#{mouse_any_flag}')).toBe('00');
    await person.enter(`echo $kept ${word}; stty -a | grep -c -e -icanon`);
    await person.sees(new RegExp(`mine ${word} *\n0 *\nshell>`));
  };
  await world.nexus('adopt', person.pane, '--name', 'ada');

  await person.press('C-z');
  await person.sees('resumed');
  await world.nexus('restart', 'ada');
  expect(await paneOf(world, 'ada')).toBe(person.pane);
  process.kill(world.descriptor(await world.show('ada')).runtime!.host.pid, 'SIGKILL');
  await world.until('ada', 'offline');
  await isBack('killed');

  await world.nexus('set', 'ada', '--sleep-after', '1s');
  await world.nexus('resume', 'ada');
  await world.until('ada', 'asleep');
  await isBack('asleep');
  await person.press('echo half');
  await person.sees('echo half');
  await world.nexus('set', 'ada', '--sleep-after', 'never');
  await world.nexus('resume', 'ada');
  expect(await panes(world)).toEqual([person.pane, await paneOf(world, 'ada')]);
  await person.enter(' typed');
  await person.sees(/^half typed/m);

  await world.nexus('restart', 'ada');
  expect([await panes(world), await paneOf(world, 'ada')]).toEqual([[person.pane], person.pane]);
  await world.killDaemon();
  await person.enter('/exit');
  await isBack('exited');
  expect(await world.ask('ada', HISTORY)).toContain('early');
  await world.nexus('rm', 'ada');
  await isBack('removed');
  expect([await world.tmux('show-options', '-p', '-t', person.pane), await tuis(world)]).toEqual(['', []]);
});

test('a pane with no shell becomes the agent’s, one that goes on to other work is left to that, and a loop is left alone', async () => {
  const world = handWorld();
  const adopt = (pane: string, name: string) => world.json<Agent>('adopt', pane, '--name', name);
  const [bare, leaving, listing, looping] = [
    await openPane(world, 'claude', '--verbose'),
    await openPane(world, ...BASH),
    await openPane(world, ...BASH),
    await openPane(world, ...BASH),
  ];
  const id = '11111111-2222-3333-4444-555555555555';
  await leaving.enter('claude; exit');
  await listing.enter('claude; cat');
  await looping.enter(`claude --session-id ${id}; claude --resume ${id}`);
  for (const person of [bare, leaving, listing, looping]) await person.sees(IDLE_TUI);
  await looping.enter('early');
  await looping.sees('echo: early');

  const [ada, bea, cy, loop] = await Promise.all([
    adopt(bare.pane, 'ada'),
    adopt(leaving.pane, 'bea'),
    adopt(listing.pane, 'cy'),
    world.failure(['adopt', looping.pane, '--name', 'di']),
  ]);

  expect([ada.tmux!.pane, bea.tmux!.pane]).toEqual([bare.pane, leaving.pane]);
  expect(await about(world, cy.tmux!.pane, '#{window_panes}')).toBe('2');
  expect(await listing.about('#{pane_current_command}#{@nexus_held}')).toBe('cat');
  expect(await listing.screen()).not.toContain('/bin/sh');
  expect(loop).toMatchObject(refusal('has started claude again'));
  expect([await tuis(world), await world.json('members')].map((all) => (all as unknown[]).length)).toEqual([4, 3]);
  await world.nexus('stop', 'ada');
  expect(await panes(world)).not.toContain(bare.pane);
});

test('what cannot be adopted is left as it is, and a start that fails says how to get the conversation back', async () => {
  const world = handWorld('case $* in *--plugin-dir*) test -e "$HOME/broken" && { echo no login; exit 1; }; esac');
  const fails = (pane: string, name = 'ada') => world.failure(['adopt', pane, '--name', name]);
  const bea = await world.launch('--tui', '--detach', '--name', 'bea', 'claude');
  await world.ask('bea', 'hello');
  const lines = {
    'claude --bare': 'turns off the hooks',
    [`claude --resume ${bea.resumeId}`]: 'bea',
    'STAND_IN_TRUST=1 claude': 'has not said which conversation',
    'timeout --foreground 600 claude': 'runs under timeout',
  };
  for (const [line, why] of Object.entries(lines)) {
    const person = await openPane(world, ...BASH);
    await person.enter(line);
    await person.sees(line.includes('TRUST') ? 'Do you trust' : IDLE_TUI);
    expect(await fails(person.pane), line).toMatchObject(refusal(why));
  }
  const person = await openPane(world, ...BASH);
  expect(await fails(person.pane)).toMatchObject(refusal('runs no TUI'));
  await person.enter('KEY=s3cret claude --model opus');
  await person.sees(IDLE_TUI);
  const before = await tuis(world);
  await person.enter(`[[shell nexus adopt ${person.pane} --name ada 2>$HOME/inside]]`);
  await expect.poll(() => world.files(world.home).inside).toContain('from another pane');
  expect(await fails(person.pane, 'bea')).toMatchObject({ code: 'name_taken' });
  for (const target of ['%99', '0:7', 'nowhere', ''])
    expect(await fails(target), target).toMatchObject({ exitCode: 2 });
  await person.press('C-z');
  await person.sees('Stopped');
  expect(await fails(person.pane)).toMatchObject(refusal('suspended'));
  expect((await world.nexus('adopt')).match(/ refused /g)).toHaveLength(5);
  expect([await tuis(world), await world.json('members')]).toMatchObject([before, [{ name: 'bea' }]]);

  await person.enter('fg');
  await person.sees('resumed');
  world.write(join(world.home, 'broken'), '');
  const { message } = await fails(person.pane);

  const { resumeId, state } = await world.show('ada');
  expect(state).toBe('offline');
  expect(message).toContain('Its last output:\n  no login\n');
  expect(JSON.stringify(world.files(world.nexusHome))).not.toContain('s3cret');
  expect(message!.split('\n').at(-1)).toBe(`  cd '${world.project}' && claude --resume ${resumeId} --model opus`);
  await person.enter(message!.split('\n').at(-1)!);
  await expect.poll(() => seen(world, 'conversation').at(-1)).toMatchObject({ id: resumeId, resumed: true });
  await person.sees(IDLE_TUI);
  expect(await world.failure(['resume', 'ada'])).toMatchObject(refusal('has started claude again'));
});

test('an adoption whose conversation is not found again fails, and the agent still knows which it was', async () => {
  const world = handWorld();
  const person = await startByHand(world, BASH, 'claude; mv ~/.claude/projects ~/away');
  const [{ resumeId }] = await world.json<[Adoptable]>('adopt');

  const { message } = await world.failure(['adopt', person.pane, '--name', 'ada']);

  expect(message).toMatch(new RegExp(`did not find the conversation[^]*claude --resume ${resumeId}$`));
  expect(await world.show('ada')).toMatchObject({ state: 'offline', resumeId });
  await person.enter('cp -R ~/away/. ~/.claude/projects; echo "moved $?"');
  await person.sees('moved 0');
  await world.nexus('resume', 'ada');
  expect(await world.ask('ada', HISTORY)).toContain('early');
});

test('a prompt among the arguments does not run again, and is refused where it cannot be told from them', async () => {
  const world = handWorld();
  const person = await openPane(world, ...BASH);
  await person.enter('claude -- "use --model opus"');
  await person.sees('echo: use');

  const { message = 'adopted' } = await world.failure(['adopt', person.pane, '--name', 'ada']);

  expect(message).toMatch(process.env.NEXUS_PORTABLE ? 'where one of its arguments ends' : /^adopted$/);
  expect(seen(world, 'start').flatMap(({ argv }) => argv!.filter((word) => word.includes('opus')))).toHaveLength(1);
});
