import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { dial } from '../../../src/transport/sockets.js';
import { openBareTerminal } from './bare-terminal.js';

/** Shows the next bytes of input in hexadecimal. */
const showBytes = (amount: number) => `dd bs=1 count=${amount} 2>/dev/null | od -An -tx1 | tr -d ' '`;
const RAW = 'stty raw -echo';

describe('a program', () => {
  test('gets the size of the launching terminal, a TERM and nothing of tmux', async () => {
    const { run } = await openBareTerminal({ columns: 132, rows: 43 });
    const outer = { TERM: 'tmux-256color', TMUX: '/s,1,0', TMUX_PANE: '%1', TERM_PROGRAM: 'tmux', KEPT: 'kept' };
    const child = await run('stty size; echo "$TERM $KEPT [$TMUX$TMUX_PANE$TERM_PROGRAM]"; exit 3', outer);
    expect(await child.exited).toEqual({ code: 3, signal: null, output: '43 132\nxterm-256color kept []' });
  });

  test.each([
    [{}, '24 80'],
    [{ columns: 0, rows: 0 }, '24 80'],
    [{ columns: 65_535, rows: 50 }, '50 1000'],
  ])('gets a usable size from %o', async (place, size) => {
    const { run } = await openBareTerminal(place);
    expect((await (await run('stty size')).exited).output).toBe(size);
  });

  test('is reported with the signal that ended it', async () => {
    const { run } = await openBareTerminal();
    expect(await (await run('kill -9 $$')).exited).toMatchObject({ code: null, signal: 'SIGKILL' });
  });

  test('keeps its last output through a fast exit', async () => {
    const { world, run } = await openBareTerminal();
    const file = world.write('long', `${'some output\n'.repeat(2000)}${'last words '.repeat(10)}end`);
    for (let attempt = 0; attempt < 10; attempt++) {
      expect((await (await run(`exec cat ${file}`)).exited).output).toMatch(/\n(last words ){10}end$/);
    }
  });

  test('may follow another, on a clean screen and with the same viewers', async () => {
    const { run, view } = await openBareTerminal();
    const viewer = await view();
    const first = await run(String.raw`seq 100; printf '\033[?1049h\033[?25lfirst\033['`);
    expect((await first.exited).output).toBe('first');
    expect((await (await run('echo second')).exited).output).toBe('second');
    // eslint-disable-next-line no-control-regex
    await expect.poll(viewer.text).toMatch(/first\x1b\[\?1049l\x1b\[\?25h.*second/s);
  });

  test('gets Esc, and bytes that are not UTF-8', async () => {
    const { terminal, run, view } = await openBareTerminal();
    const viewer = await view();
    const child = await run(`${RAW}; printf ready; ${showBytes(3)}`);
    await expect.poll(viewer.text).toContain('ready');
    await terminal.pressEscape();
    viewer.type('\xff\x00');
    expect((await child.exited).output).toBe('ready1bff00');
  });

  test('gets all of a large paste that it reads late', async () => {
    const { world, run, view } = await openBareTerminal();
    const viewer = await view();
    const text = Array.from({ length: 100_000 }, (_, index) => index).join(' ');
    const child = await run(`${RAW}; mkfifo go; echo ready; cat go; head -c ${text.length} > pasted`);
    await expect.poll(viewer.text).toContain('ready');
    viewer.type(text);
    await world.run('sh', ['-c', ': > go']);
    await child.exited;
    expect(readFileSync(join(world.project, 'pasted'), 'utf8')).toBe(text);
  });

  test('is continued after Ctrl-Z', async () => {
    const { run, view } = await openBareTerminal();
    const viewer = await view();
    const child = await run(`${RAW}; printf ready; ${showBytes(1)} >/dev/null; kill -STOP $$; echo ' continued'`);
    await expect.poll(viewer.text).toContain('ready');
    viewer.type('\x1a');
    expect((await child.exited).output).toBe('ready continued');
  });
});

describe('a query', () => {
  const askPosition = String.raw`${RAW}; printf '\033[6nasked '; ${showBytes(6)}`;
  const hex = (text: string) => Buffer.from(text).toString('hex');

  test('is answered by the host while nobody is attached', async () => {
    const { run } = await openBareTerminal();
    expect((await (await run(askPosition)).exited).output).toBe(`asked ${hex('\x1b[1;1R')}`);
  });

  test('is otherwise left to one viewer', async () => {
    const { run, view } = await openBareTerminal();
    const [older, newer] = [await view(), await view()];
    const child = await run(askPosition);
    await expect.poll(newer.text).toContain('\x1b[6nasked');
    await expect.poll(older.text).toContain('asked');
    expect(older.text()).not.toContain('\x1b[6n');
    newer.type('\x1b[7;7R');
    expect((await child.exited).output).toBe(`asked ${hex('\x1b[7;7R')}`);
  });
});

describe('viewers', () => {
  test('one that stalls holds up nobody, is spared the flood, and then gets a fresh screen', async () => {
    const { world, run, view } = await openBareTerminal();
    const [reading, stalled] = [await view(), await view()];
    stalled.socket.pause();
    await run(`yes ${'flood'.repeat(15)} | head -c 20000000; echo finished; touch finished; cat`);
    await expect.poll(() => existsSync(join(world.project, 'finished'))).toBe(true);
    await expect.poll(() => JSON.stringify(reading.frames.slice(-3))).toContain('finished');
    stalled.socket.resume();
    await expect.poll(stalled.text).toContain('finished');
    expect(stalled.frames.at(-1)?.type).toBe('screen');
    expect(stalled.socket.bytesRead).toBeLessThan(2_000_000);
  });

  test('one that joins in the middle of a sequence gets all of it', async () => {
    const { run, view } = await openBareTerminal();
    const early = await view();
    await run(String.raw`stty -echo; printf 'ready\033[3'; read line; printf '1mred'; cat`);
    await expect.poll(early.text).toContain('ready');
    const late = await view();
    late.type('\r');
    await expect.poll(late.text).toContain('\x1b[31mred');
  });

  test('one that sends nonsense disturbs nothing', async () => {
    const { path, run, view } = await openBareTerminal();
    const child = await run('read line; stty size');
    (await dial(path))!.end('not JSON\n{"type":"size"}\n{"type":"keys","bytes":7}\n[]\n');
    (await view({ columns: 90, rows: 20 })).type('\r');
    expect((await child.exited).output).toBe('20 90');
  });

  test('are told how the agent ended, on a private socket that is then removed', async () => {
    const { terminal, path, run, view } = await openBareTerminal();
    const viewer = await view();
    expect(statSync(path).mode & 0o777).toBe(0o600);
    await (
      await run('exit 7')
    ).exited;
    await terminal.close();
    await viewer.closed;
    expect(viewer.frames.at(-1)).toEqual({ type: 'ended', ending: { code: 7, signal: null } });
    expect(existsSync(path)).toBe(false);
  });
});
