import { readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { batches, installStandIn, seen, worldWith } from '../support/stand-in/install.js';
import { nexusInTerminal } from '../support/terminal.js';
import { World } from '../support/world.js';

describe('each mistake gets its exit code and a next step, and changes nothing', () => {
  let world: World;
  let daemon: unknown;
  beforeAll(async () => {
    world = new World();
    installStandIn(world);
    world.program('quitter', 'echo please log in >&2; exit 7');
    world.write('nexus/harnesses/quitter.toml', '[command]\nprogram = "quitter"');
    world.write('nexus/harnesses/absent.toml', '[command]\nprogram = "no-such-program"');
    world.write('nexus/harnesses/parrot.toml', '[command]\nprogram = "cat"');
    world.write('nexus/harnesses/one-line.toml', '[command]\nprogram = "goose acp"');
    symlinkSync('nowhere', join(world.nexusHome, 'harnesses/dangling.toml'));
    await world.launch('--name', 'ada', 'stand-in');
    daemon = await world.json('daemon', 'status');
  });
  afterAll(() => world.close());

  test.each<[string, number, RegExp]>([
    ['dm adda hello', 3, /no agent "adda"\. Did you mean "ada"\?/],
    ['log nobody', 3, /nexus members/],
    ['message show m_none', 3, /no message/],
    ['launch stand-on', 3, /no harness "stand-on".*Did you mean "stand-in"\?/],
    ['launch --tui unheard-of', 3, /"unheard-of"/],
    ['launch --tui stand-in', 2, /"stand-in" has no TUI that Nexus can run.*--headless/],
    ['launch --name ada stand-in', 1, /"ada" is taken.*"ada-2"/],
    ['launch --name 9lives stand-in', 2, /not a valid name/],
    ['launch --name Human stand-in', 2, /reserved/],
    ['launch --name s_1 stand-in', 2, /reserved/],
    ['launch --cwd /no/such/place stand-in', 1, /\/no\/such\/place does not exist/],
    ['launch --env COLOUR stand-in', 2, /NAME=VALUE/],
    ['launch --headless --split stand-in', 2, /headless agent has no/],
    ['launch --worktree stand-in', 1, /needs a git repository/],
    ['launch --name bea absent', 1, /"no-such-program" was not found/],
    ['launch --name bea quitter', 1, /quitter exited with code 7.*please log in/s],
    ['launch parrot', 1, /handshake failed.*"nexus harness check parrot"/],
    ['launch one-line', 1, /"goose acp" was not found.*move them to "args"/],
    ['harness check one-line', 1, /"goose acp" was not found.*move them to "args"/],
    ['launch dangling', 1, /dangling\.toml: Cannot read it: it is missing, or a broken link\.$/],
    ['launch', 2, /harness/],
    ['stop', 2, /Name one agent or more, or give --project or --all/],
    ['stop ada --all', 2, /Name one agent or more, or give --project or --all/],
    ['retry t_1', 3, /For a task, use "nexus task show t_1"/],
    ['members ada', 2, /Unexpected argument: ada\. "nexus members" takes none\./],
    ['web foo', 2, /Unexpected argument: foo\. .* "nexus web devices"\. For a port, use --port/],
    ['web devices d_x', 2, /Unexpected argument: d_x\. .*--revoke ID\.\nSee "nexus web devices --help"/],
    ['dm ada hello there', 2, /Unexpected argument: there\. A text with spaces needs quotes\./],
    ['dm ada', 2, /Give the message to send/],
    ['dm ada hi -m hi', 2, /only once/],
    ['dm ada --message=', 2, /empty/],
    ['dm ada hi --timing soon', 2, /interrupt, yield_turn/],
    ['dm ada hi --wait --timeout 5', 2, /such as 30s/],
    ['attach ada', 1, /headless.*nexus log ada --follow/],
    ['approve ada', 1, /no open request/],
    ['reply hi', 1, /Nobody has written/],
    ['listen', 2, /nexus register/],
    ['admin dlq purge', 2, /--all/],
    ['membres', 2, /no command "membres"\. Did you mean "members"\?/],
    ['daemon strat', 2, /Did you mean "daemon start"\?/],
    ['help membres', 2, /Did you mean "members"\?/],
    ['--project shop members', 2, /command comes before its flags/],
    ['daemon --quiet status', 2, /as in "nexus daemon status --json"/],
    ['admin dlq --all', 2, /needs one of these commands: admin dlq list, /],
    ['register', 2, /^Error: Missing required flag --name\./],
    ['launch --cwd /dev/null stand-in', 1, /\/dev\/null is not a directory/],
    ['log ada --turns 0', 2, /^Error: --turns: Expected an integer/],
    ['dm ada \x1b[31m\x1b[0m', 2, /^Error: The message is empty/],
    ['dm ada hi --key=', 2, /^Error: The key is not valid\. It is empty/],
    [`launch --role ${'r'.repeat(201)} stand-in`, 2, /^Error: The role is not valid\. Keep it to 200 characters\.$/],
    ['members --colour', 2, /--colour.*nexus members --help/s],
  ])('nexus %s', async (line, exitCode, message) => {
    const result = await world.attempt(line.split(' '));
    expect(result).toMatchObject({ exitCode, stdout: '', stderr: expect.stringMatching(message) as string });
    expect(result.stderr).not.toMatch(/^\s+at /m);
    expect(readdirSync(join(world.nexusHome, 'agents'))).toHaveLength(1);
  });

  test('"help" and "version" work as words too', async () => {
    expect(await world.nexus('help', 'launch')).toBe(await world.nexus('launch', '--help'));
    expect(await world.nexus('help')).toBe(await world.nexus('--help'));
    expect(await world.nexus('version')).toBe(await world.nexus('--version'));
  });

  test('a filter that matches nobody does not say that there are no agents', async () => {
    expect(await world.nexus('members', '--project', 'none')).toMatch(/^No agent matches/);
  });

  test('with --json the error is on stdout, and afterwards all is as it was', async () => {
    const input = 'x'.repeat(1024 * 1024 + 1);
    expect(await world.failure(['dm', 'ada', '--stdin'], { input })).toMatchObject({ exitCode: 2, code: 'bad_usage' });
    expect(await world.failure(['show', 'bea'])).toMatchObject({ exitCode: 3, code: 'no_such_agent' });
    expect(await world.failure(['dm', 'ada', 'hi'], { env: { NEXUS_TOKEN: 'stale' } })).toMatchObject({
      code: 'bad_token',
    });
    expect(await world.json('messages')).toEqual([]);
    expect(await world.json('members')).toHaveLength(1);
    expect(await world.json('daemon', 'status')).toEqual(daemon);
  });
});

test('text arrives byte for byte, and standard input as people save it reads like a clean file', async () => {
  const world = await worldWith('ada');
  const texts = ['go;', '-n hi', '-markdown', '--help', 'Enter', '🙂 日本語', `${'long line\n'.repeat(10_000)}end`];
  for (const text of texts) await world.ask('ada', text);
  const largest = 'x'.repeat(1024 * 1024);
  for (const input of ['\ufeffone\r\ntwo \r\n  \r\n', largest])
    await world.attempt(['dm', 'ada', '--stdin', '--wait'], { input });
  expect(batches(world).flat()).toEqual([...texts, 'one\ntwo ', largest]);

  for (const input of [
    Buffer.from('\ufeffhello', 'utf16le'),
    Buffer.from('hello', 'utf16le'),
    Buffer.from('café', 'latin1'),
  ]) {
    expect((await world.failure(['dm', 'ada', '--stdin'], { input })).message).toContain('not UTF-8');
  }
});

test('mail for an agent whose directory is gone fails with that cause, and can be requeued', async () => {
  const world = await worldWith();
  await world.launch('--name', 'ada', '--cwd', world.directory('brief'), 'stand-in');
  rmSync(join(world.root, 'brief'), { recursive: true });
  expect(await world.ask('ada', 'still here')).toBe('echo: still here');
  await world.nexus('stop', 'ada');

  const { exitCode, stderr } = await world.attempt(['dm', 'ada', 'hello', '--wait']);
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(/revive_failed: The directory .*brief does not exist/);

  world.directory('brief');
  await world.nexus('admin', 'dlq', 'requeue', '--all');
  await world.until('ada', 'idle');
  expect(batches(world)).toEqual([['still here'], ['hello']]);
});

test("a flag of launch that follows the harness's name is passed on, with a note", async () => {
  const world = await worldWith();
  const argv = ['--name=ada', '--role', 'theirs', '--model', 'x'];
  const { stdout, stderr } = await world.attempt(['launch', '--role', 'ours', 'stand-in', ...argv]);
  expect(stdout).toMatch(/^unnamed:/);
  expect(stderr).toBe('--name goes to stand-in. If it is meant for Nexus, put it before "stand-in".');
  expect(seen(world, 'start')).toMatchObject([{ argv }]);
});

test('a launch whose program stays silent says so on a terminal, and goes on after Ctrl-C', async () => {
  const world = await worldWith();
  world.write('nexus/harnesses/mute.toml', '[command]\nprogram = "sleep"\nargs = ["600"]');
  const terminal = nexusInTerminal(world, ['launch', '--name', 'ada', 'mute']);
  await terminal.shows('Still starting. Ctrl-C ends only the wait');
  terminal.type('\x03');
  expect(await terminal.exited).toBe(130);
  expect(await world.json('members')).toMatchObject([{ name: 'ada', state: 'starting' }]);
});
