import { expect, test } from 'vitest';
import type { Agent } from '../../../src/protocol/agent.js';
import { batches, hold, seen, worldWith } from '../../support/stand-in/install.js';
import { follow } from '../../support/stream.js';
import { inTerminal, nexusInTerminal } from '../../support/terminal.js';
import { serveWeb } from '../../support/web.js';
import type { World } from '../../support/world.js';

const [ESC, DOWN, PAGE_UP] = ['\x1b', '\x1b[B', '\x1b[5~'];

async function openTop(world: World, env?: Record<string, string>) {
  const terminal = nexusInTerminal(world, ['top'], { columns: 80, rows: 24, env });
  await terminal.shows('q quit');
  return terminal;
}

test('agents come, reorder and go, and the selection and its record stay put', async () => {
  const world = await worldWith();
  const top = await openTop(world);
  await top.shows('No agents yet');
  await world.launch('--name', 'ada', 'stand-in');
  await world.launch('--name', 'bea', 'stand-in');
  await world.dm('bea', '[[ask git push]]');
  await world.ask('ada', 'hello');
  await top.shows(/ {3}bea +◆ waiting +git push.*\n ▸ ada +○ idle .* 120\n[^]*echo: hello/);

  top.type('k');
  await top.shows('Asks for approval');
  expect(await top.screen()).not.toContain('echo: hello');
  await world.nexus('rm', 'bea');
  await top.shows(/Nexus +1 idle\n[^]*▸ ada[^]*echo: hello/);
});

test('it tells of a device that is paired, and of one that is revoked', async () => {
  const world = await worldWith();
  const [top, server] = await Promise.all([openTop(world), serveWeb(world)]);
  await server.pair();
  const client = await world.client();
  const { id, name } = (await client.devices())[0]!;
  await top.shows(`The device ${id} (${name}) is paired.`);
  await client.revokeDevice(id);
  await top.shows(`The device ${id} (${name}) is revoked.`);
});

test('m sends what was typed or pasted, and follows it until it is done', async () => {
  const world = await worldWith('ada');
  const top = await openTop(world);
  const paste = (text: string) => top.type(`\x1b[200~${text}\x1b[201~`);
  // Outside the line, a paste must not act as keys.
  paste('xxq');
  top.type('m世界!\x7f ');
  paste('one\rtwo');
  await top.shows('To ada: 世界 one↵two');
  expect(top.emulator.buffer.active).toMatchObject({ cursorX: 21, cursorY: 22 });
  top.type('\r');
  await top.shows('is done: it reached ada');
  expect(batches(world)).toEqual([['世界 one\ntwo']]);
  expect(seen(world, 'start')).toHaveLength(1);
});

test('a message that is refused stays on the line, under the reason', async () => {
  const world = await worldWith('bea');
  await world.launch('--name', 'ada', '--accept-from', 'bea', 'stand-in');
  const top = await openTop(world);
  top.type('mkeep this\r');
  await top.shows(/✗ .*ada[^]*To ada: keep this/);
});

test('y approves and n denies the request on screen', async () => {
  const world = await worldWith('ada');
  await world.dm('ada', '[[ask first step]] [[ask second step]]');
  const top = await openTop(world);
  await top.shows('┃ first step');
  top.type('y');
  await top.shows(/┃ second step[^]*Approved for ada: first step/);
  top.type('n');
  await top.shows('Denied for ada: second step');
  await world.until('ada', 'idle');
  expect(seen(world, 'approval').map(({ allowed }) => allowed)).toEqual([true, false]);
});

test('one look tells done, failed and asking apart, and keys deal with each', async () => {
  const world = await worldWith('ada', 'bea', 'cy');
  const mended = `${world.root}/mended`;
  await world.dm('ada', '[[say All green.]]');
  await world.dm('bea', `[[shell test -e ${mended} || kill -9 $PPID]] [[say Mended.]]`);
  await world.dm('cy', '[[question]]');
  await Promise.all([world.until('ada', 'idle'), world.until('bea', 'offline'), world.until('cy', 'waiting')]);
  const top = await openTop(world);
  await top.shows(/▸ cy +◆ waiting +Which store\?.*\n +bea +✗ failed +stand-in .*\n +ada +✓ done +All green\./);

  top.type('2');
  await top.shows('Which checks?');
  top.type('1,3\r');
  await top.shows('{"store":"Postgres","checks":["lint","e2e"]}');

  world.write(mended, '');
  top.type('/bea\r');
  await top.shows('R retries 1 message');
  top.type('R');
  await top.shows('Mended.');
  top.type('/\x15ada\r');
  await top.shows('▸ ada');
  top.type(' ');
  await top.shows(/▸ ada +○ idle/);
});

test('a long plan is read to its end before y takes it, N gives a reason, and A is the grant', async () => {
  const world = await worldWith('ada');
  await world.dm('ada', '[[propose 20]] [[ask grant this]] [[ask git push]]');
  const top = await openTop(world);
  await top.shows('space reads on');
  top.type('y');
  await top.shows('Read to its end');
  top.type(' ');
  await top.shows('Step 20.');
  top.type('y');
  await top.shows('A also allows');
  top.type('A');
  await top.shows('┃ git push');
  top.type('Nnot today\r');
  await expect.poll(() => batches(world).at(-1)).toEqual([expect.stringContaining('The reason: not today')]);
  expect(seen(world, 'approval').map(({ option }) => option)).toEqual(['allow_once!', 'allow_always!', 'reject_once!']);
});

test('i interrupts, p pauses and resumes, x x stops, r revives, and each says how it went', async () => {
  const world = await worldWith('ada');
  await world.ask('ada', 'hello');
  const top = await openTop(world);
  await top.shows('echo: hello');
  await world.dm('ada', hold(world).directive);
  await top.shows(/● busy[^]*holding/);
  const steps: [string, string, Partial<Agent>][] = [
    ['i', 'ada is idle', { state: 'idle' }],
    ['i', '✗ ada is not in a turn.', { state: 'idle' }],
    ['p', 'ada is idle, paused', { paused: true }],
    ['p', 'ada is idle\n', { paused: false }],
    ['\r', '✗ ada is headless', { state: 'idle' }],
    ['x', 'Stop ada?', { state: 'idle' }],
    ['x', 'ada is offline', { state: 'offline' }],
    ['r', 'ada is idle', { state: 'idle' }],
  ];
  for (const [key, notice, outcome] of steps) {
    top.type(key);
    await top.shows(notice);
    expect(await world.show('ada')).toMatchObject(outcome);
  }
  expect(seen(world, 'turn_end')).toMatchObject([{ outcome: 'completed' }, { outcome: 'interrupted' }]);
});

test('/ filters, ? lists the keys, and Page Up reads back', async () => {
  const world = await worldWith('ada', 'bea', 'beth');
  await world.ask('beth', `[[say ${Array.from({ length: 20 }, (_, line) => `line ${line}.`).join('\n')}]]`);
  const top = await openTop(world);
  top.type(`/be${DOWN}\r`);
  await top.shows(/2 of 3\n\n.*\n {3}bea .*\n ▸ beth[^]*line 19\./);
  top.type(PAGE_UP);
  await top.shows(/scrolled back[^]*line 2\./);
  top.type(ESC);
  await top.shows('turn 1 completed');
  top.type(ESC);
  await top.shows(/ {3}ada [^]*▸ beth/);
  top.type('?');
  await top.shows('Interrupt its turn.');
});

test('it carries on across the death of the daemon, and repeats nothing', async () => {
  const world = await worldWith('ada');
  await world.ask('ada', 'before');
  const top = await openTop(world);
  await top.shows('echo: before');
  await world.killDaemon();
  await world.ask('ada', 'after');
  await top.shows(/○ idle .* 240\n[^]*echo: after/);
  expect((await top.screen()).match(/echo: before/g)).toHaveLength(1);
});

test('it follows resizes, and never erases the scrollback', async () => {
  const top = await openTop(await worldWith('ada'));
  top.resize(140, 30);
  await top.shows(/TOKENS +│ ada .*(\n.*){27}q quit$/);
  top.resize(50, 12);
  // The emulator keeps the cells that are now out of sight.
  const visible = async () => (await top.screen()).replace(/^(.{50}).*/gm, '$1').replace(/ +$/gm, '');
  await expect.poll(visible).toMatch(/^ Nexus.*\n\n.*TIME\n ▸ ada.*\n\n ada .*(\n.*){6}q quit$/);
  expect(top.output).not.toContain('\x1b[3J');
});

test("under NO_COLOR and CI it draws, with no colour, and an agent's escape sequences never arrive", async () => {
  const world = await worldWith('ada');
  const top = await openTop(world, { NO_COLOR: '1', CI: 'true' });
  await world.dm('ada', String.raw`[[shell printf 'a\007\033]0;title\007\033[31mb'; false]] [[ask go on]]`);
  await top.shows(/▸ ada +◆ waiting[^]*\(ab\)/);
  expect(top.output.split(ESC).filter((sequence) => /^(\]|\[[\d;]*m)/.test(sequence))).toEqual([]);
  expect(top.bells).toBe(0);
});

test.each(['q', '\x03', 'SIGTERM'])('after %j the terminal is as it was', async (ending) => {
  const world = await worldWith('ada');
  const script = `stty -g; sh -c 'echo $$ > pid; exec nexus top'; echo "exit $?"; stty -g`;
  const terminal = inTerminal(world, ['sh', '-c', script], { columns: 200 });
  await terminal.shows('q quit');
  if (ending === 'SIGTERM') process.kill(Number(world.files(world.project).pid), ending);
  else terminal.type(ending);
  await terminal.exited;
  await terminal.shows(new RegExp(`^(\\S+)\nexit ${ending === 'SIGTERM' ? 143 : 0}\n\\1$`));
  expect(terminal.emulator.modes).toMatchObject({ wraparoundMode: true, bracketedPasteMode: false });
  expect(terminal.output.lastIndexOf('\x1b[?25h')).toBeGreaterThan(terminal.output.lastIndexOf('\x1b[?25l'));
});

test('a crash leaves its words on the normal screen', async () => {
  const world = await worldWith('ada');
  const fault = world.write('fault.cjs', "process.on('SIGUSR2', () => { throw new Error('It broke.'); });");
  const top = await openTop(world, { NODE_OPTIONS: `--require ${fault}` });
  top.pty.kill('SIGUSR2');
  expect(await top.exited).toBe(1);
  await top.shows(/^Error: .*It broke/);
  expect(top.emulator.buffer.active).toMatchObject({ type: 'normal', cursorX: 0 });
  expect(top.emulator.buffer.active.cursorY).toBeGreaterThan(0);
});

test('Ctrl-Z gives the shell its terminal, and fg draws again at the size of then', async () => {
  const world = await worldWith('ada');
  const shell = inTerminal(world, ['bash', '--norc', '-i'], { columns: 80, rows: 24 });
  shell.type('nexus top\r');
  await shell.shows('q quit');
  shell.type('\x1a');
  await shell.shows(/Stopped +nexus top/);
  expect(shell.emulator.buffer.active.type).toBe('normal');
  shell.resize(140, 30);
  shell.type('fg\r');
  await shell.shows(/TOKENS +│ ada .*(\n.*){27}q quit$/);
  shell.type('?');
  await shell.shows('Interrupt its turn.');
});

test('a key redraws only the lines that it changes', async () => {
  const top = await openTop(await worldWith('ada'));
  const before = top.output.length;
  top.type('m');
  await top.shows('To ada:');
  expect(top.output.slice(before)).not.toContain('AGENT');
});

test('it ends when its terminal is closed', async () => {
  const top = await openTop(await worldWith());
  expect(await top.hangUp()).toBe(129);
});

test('with --json it prints the agents at each change', async () => {
  const world = await worldWith('ada');
  const top = follow<Agent[]>(world, ['top']);
  await top.until(([ada]) => ada?.paused === false);
  await world.nexus('pause', 'ada');
  await top.until(([ada]) => ada?.paused === true);
  expect(top.items()).toHaveLength(2);
  await world.nexus('rm', 'ada');
  await top.until((agents) => agents.length === 0);
});

test.each([
  ['top', /"nexus members".*"nexus events"/],
  ['attach', /Name the agent/],
])('without a terminal, nexus %s says what to run instead', async (command, advice) => {
  const { exitCode, stderr } = await (await worldWith()).attempt([command]);
  expect(exitCode).toBe(2);
  expect(stderr).toMatch(advice);
});
