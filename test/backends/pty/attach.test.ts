import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inTerminal, type TerminalOptions, type TestTerminal } from '../../support/terminal.js';
import { REPOSITORY } from '../../support/world.js';
import { openBareTerminal } from './bare-terminal.js';

const DETACHED = 'Detached from ada. Run "nexus attach ada" to return.';
const ALL_MODES = String.raw`\033[?1049h\033[?1;1002;1004;1006;2004h\033[?25l\033=\033[>1u\033[>4;2m\033[2;9r`;

/** Runs a script as the agent, and attaches from a shell that then says whether its terminal settings came back. */
async function start(script: string) {
  const bare = await openBareTerminal({ columns: 100, rows: 30 });
  const child = await bare.run(`stty raw -echo; ${script}`);
  const main = join(import.meta.dirname, 'viewer-main.ts');
  const viewer = [process.execPath, '--import', 'tsx', main, JSON.stringify(bare.running)];
  const pidFile = join(bare.world.root, 'viewer.pid');
  const shell = `echo earlier; was=$(stty -g); sh -c 'echo $$ > ${pidFile}; exec "$@"' sh "$@"
    echo "status $?"; [ "$was" = "$(stty -g)" ] && echo same settings; read line`;
  const attach = (options?: TerminalOptions) =>
    inTerminal(bare.world, ['sh', '-c', shell, 'sh', ...viewer], { cwd: REPOSITORY, ...options });
  return { ...bare, child, attach, viewerPid: () => Number(readFileSync(pidFile, 'utf8')) };
}

async function expectSane(user: TestTerminal, lastLine: string) {
  await user.shows(`${lastLine}\nstatus 0\nsame settings`);
  expect(user.emulator.buffer.active.type).toBe('normal');
  expect(user.emulator.modes).toMatchObject({
    applicationCursorKeysMode: false,
    applicationKeypadMode: false,
    bracketedPasteMode: false,
    mouseTrackingMode: 'none',
    sendFocusMode: false,
  });
  const sinceDrawn = user.output.slice(user.output.lastIndexOf('\x1b[?1049h'));
  for (const undo of ['[?25h', '[?1006l', '[<1u', '[>4;0m', '[r']) expect(sinceDrawn).toContain(`\x1b${undo}`);
}

function allLines({ emulator }: TestTerminal) {
  const { normal } = emulator.buffer;
  return Array.from({ length: normal.length }, (_, row) => normal.getLine(row)!.translateToString(true));
}

/** Waits until the agent's screen holds the text, so that a later viewer can only get it from there. */
async function drawn(view: Awaited<ReturnType<typeof start>>['view'], text: string) {
  const viewer = await view({ columns: 100, rows: 30 });
  await expect.poll(viewer.text).toContain(text);
  viewer.socket.destroy();
}

test('the screen comes back with its colours, cursor and modes', async () => {
  const agent = await start(
    String.raw`printf '${ALL_MODES}\033[Hplain\033[3;5H\033[31m漢字 red\033[44m\033[7;9H'; cat`,
  );
  await drawn(agent.view, 'red');
  const user = agent.attach();
  await user.shows(/^plain\n\n {4}漢字 red$/);
  const screen = user.emulator.buffer.active;
  expect([screen.type, screen.cursorY, screen.cursorX]).toEqual(['alternate', 6, 8]);
  expect(screen.getLine(0)!.getCell(0)!.isAttributeDefault()).toBe(true);
  expect(screen.getLine(2)!.getCell(4)!.getFgColor()).toBe(1);
  expect(user.emulator.modes).toMatchObject({ bracketedPasteMode: true, mouseTrackingMode: 'drag' });
  for (const mode of ['[?25l', '[?1006h', '[>1u', '[>4;2m', '[2;9r']) expect(user.output).toContain(`\x1b${mode}`);
});

test("the user's own lines and the agent's earlier ones are in the scrollback", async () => {
  const agent = await start(String.raw`seq 100 | sed 's/$/\r/'; printf end; cat`);
  await drawn(agent.view, 'end');
  const user = agent.attach();
  await user.shows(/100\nend$/);
  expect(allLines(user)).toEqual(['earlier', ...Array.from({ length: 100 }, (_, index) => `${index + 1}`), 'end']);
});

test('a line feed moves straight down, as the agent meant it to', async () => {
  const agent = await start('printf ready; cat');
  const user = agent.attach();
  await user.shows('ready');
  user.type('\nbelow');
  await user.shows(/^ready\n {5}below$/);
});

test.each(['\x1d', '\x1b[27;5;93~', '\x1b[93;5u'])('%j detaches and leaves the terminal sane', async (key) => {
  const agent = await start(`printf '${ALL_MODES}ready'; cat`);
  const user = agent.attach();
  await user.shows('ready');
  user.type(key);
  await expectSane(user, DETACHED);
});

test('Esc, Ctrl-C and a pasted Ctrl-] reach the agent', async () => {
  const agent = await start('printf ready; cat -v');
  const user = agent.attach();
  await user.shows('ready');
  user.type('\x03\x1b[200~\x1d\x1b[201~\x1b');
  await user.shows(/^ready\^C\^\[\[200~\^\]\^\[\[201~\^\[$/);
});

test.each(['SIGTERM', 'SIGINT', 'SIGQUIT', 'SIGHUP'])('%s leaves the terminal sane', async (signal) => {
  const agent = await start(`printf '${ALL_MODES}ready'; cat`);
  const user = agent.attach();
  await user.shows('ready');
  process.kill(agent.viewerPid(), signal);
  await expectSane(user, `Detached from ada on ${signal}. Run "nexus attach ada" to return.`);
});

test("the agent's death leaves the terminal sane", async () => {
  const agent = await start(`printf '${ALL_MODES}ready'; exec cat`);
  const user = agent.attach();
  await user.shows('ready');
  process.kill(agent.child.pid, 'SIGKILL');
  await agent.child.exited;
  await agent.terminal.close();
  await expectSane(user, 'ada was ended by SIGKILL. Run "nexus attach ada" to revive it.');
});

test('a link that closes without a word leaves the terminal sane', async () => {
  const agent = await start(`printf '${ALL_MODES}ready'; exec cat`);
  const user = agent.attach();
  await user.shows('ready');
  await agent.terminal.close();
  await expectSane(user, 'ada has ended. Run "nexus attach ada" to revive it.');
});

test('attaching to an agent that has just ended says so', async () => {
  const agent = await start('exec cat');
  await agent.terminal.close();
  await agent.attach().shows('ada has just ended. Run "nexus show ada" to see why.');
});

test('Ctrl-] detaches during a flood', async () => {
  const agent = await start(`printf '${ALL_MODES}'; exec yes flood`);
  const user = agent.attach();
  await user.shows('flood');
  user.type('\x1d');
  await expectSane(user, DETACHED);
});

test('the agent has the largest size that fits every viewer', async () => {
  const tellSize = String.raw`printf '\033[H\033[Jsize %s.' "$(stty size)"`;
  const agent = await start(`tell() { ${tellSize}; }; trap tell WINCH; tell; while :; do sleep 600 & wait; done`);
  const wide = agent.attach({ columns: 120, rows: 20 });
  await wide.shows('size 20 120.');
  wide.resize(130, 25);
  await wide.shows('size 25 130.');
  const tall = agent.attach({ columns: 70, rows: 40 });
  await tall.shows('size 25 70.');
  await wide.shows('size 25 70.');
  tall.type('\x1d');
  await wide.shows('size 25 130.');
});
