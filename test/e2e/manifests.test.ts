import { renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { HarnessInfo } from '../../src/protocol/harness-info.js';
import { batches, seen, STAND_IN_MANIFEST, worldWith } from '../support/stand-in/install.js';
import { follow } from '../support/stream.js';

const withArgument = (argument: string) => STAND_IN_MANIFEST.replace(/\]\n$/, `, "${argument}"]\n`);

test('an edit applies from the next command, an invalid one keeps the last good version, and nobody is disturbed', async () => {
  const world = await worldWith('ada');
  const { pid } = await world.show('ada');
  const file = world.write('nexus/harnesses/stand-in.toml', withArgument('second'));
  await world.launch('--name', 'bea', 'stand-in');

  world.write(file, `# edited\n${STAND_IN_MANIFEST.replace('args', 'arg')}`);
  expect(await world.nexus('harness', 'list')).toContain(`${file}:4: Unknown key "command.arg". Did you mean "args"?`);
  expect(await world.show('ada')).toMatchObject({ pid });
  await world.nexus('restart', 'ada');
  expect(seen(world, 'start').map(({ argv }) => argv)).toEqual([[], ['second'], ['second']]);

  rmSync(file);
  expect(await world.ask('ada', 'hi')).toBe('echo: hi');
  await world.nexus('stop', 'ada');
  const failure = await world.failure(['dm', 'ada', 'hi', '--wait']);
  expect(failure).toMatchObject({ code: 'revive_failed', message: expect.stringContaining('no manifest') as string });
});

test("the watcher survives editors' ways of saving, symlinks, and the directory being made anew", async () => {
  const world = await worldWith();
  const directory = join(world.nexusHome, 'harnesses');
  const watch = follow<HarnessInfo[]>(world, ['harness', 'list', '--watch']);
  const shown = () =>
    watch
      .items()
      .at(-1)
      ?.flatMap(({ id, source, error }) => (source === 'manifest' ? id + (error ? '!' : '') : []));
  await expect.poll(shown).toEqual(['stand-in']);

  for (const litter of ['.a.toml.swp', 'a.toml~', '.#a.toml', '#a.toml#', 'a.toml.bak'])
    world.write(join(directory, litter), '\0');
  renameSync(world.write(join(directory, 'a.tmp'), STAND_IN_MANIFEST), join(directory, 'a.toml'));
  await expect.poll(shown).toEqual(['a', 'stand-in']);

  rmSync(directory, { recursive: true });
  await expect.poll(shown).toEqual([]);
  const target = world.write('dotfiles/b.toml', STAND_IN_MANIFEST);
  symlinkSync(target, join(world.directory(directory), 'b.toml'));
  await expect.poll(shown).toEqual(['b']);
  world.write(target, 'broken');
  await expect.poll(shown).toEqual(['b!']);
});

test('a bad id or a bad file gets its own message, and hides no other', async () => {
  const world = await worldWith();
  for (const name of ['claude.toml', 'my agent.toml', 'Upper.TOML'])
    world.write(`nexus/harnesses/${name}`, STAND_IN_MANIFEST);
  world.write('nexus/harnesses/huge.toml', '#'.repeat(300_000));
  const manifests = (await world.json<HarnessInfo[]>('harness', 'list')).filter(({ source }) => source === 'manifest');
  expect(Object.fromEntries(manifests.map(({ id, error }) => [id, error?.replace(/^.*?toml: /, '') ?? null]))).toEqual({
    claude: '"claude" is the id of a built-in harness. Rename the file.',
    'my agent': expect.stringContaining('is not a valid id') as string,
    huge: 'Cannot read it: it is over the limit of 256 KiB.',
    upper: null,
    'stand-in': null,
  });
});

test('paths in a manifest are relative to it or to ~, and its directory and variables are used', async () => {
  const world = await worldWith();
  world.write(
    'nexus/harnesses/run.sh',
    `#!/bin/sh\nexec node ${/args = \[(.*)\]/.exec(STAND_IN_MANIFEST)![1]} "$@" "$MODE"`,
    0o700,
  );
  world.write(
    'nexus/harnesses/own.toml',
    '[command]\nprogram = "./run.sh"\nargs = ["~/x"]\ncwd = "~"\n[command.env]\nMODE = "acp"',
  );
  expect(await world.launch('own')).toMatchObject({ cwd: world.home });
  expect(seen(world, 'start')).toMatchObject([{ argv: [join(world.home, 'x'), 'acp'], cwd: world.home }]);
});

test('harness check shows what an agent can do, or its stderr, and leaves no process', async () => {
  const world = await worldWith();
  expect(await world.json('harness', 'check', 'stand-in')).toMatchObject({
    agent: 'stand-in',
    canLoad: true,
    canFork: false,
    canResume: false,
  });
  world.program('quitter', 'echo unknown flag >&2; exit 2');
  world.write(join(world.project, 'q.toml'), '[command]\nprogram = "quitter"');
  expect((await world.failure(['harness', 'check', 'q.toml'])).message).toMatch(/ended with code 2.*unknown flag/s);
  expect(await world.failure(['harness', 'check', 'stand-on'])).toMatchObject({ exitCode: 3 });
  expect(await world.agentProcesses()).toEqual([]);
});

test("batches fit a manifest's largest prompt, and a message that cannot fails alone", async () => {
  const world = await worldWith();
  world.write(join(world.nexusHome, 'harnesses/small.toml'), `${STAND_IN_MANIFEST}[limits]\nlargest_prompt = 1000\n`);
  await world.launch('--name', 'ada', 'small');
  await world.nexus('pause', 'ada');
  const bodies = ['a'.repeat(600), 'b'.repeat(1000), 'c'.repeat(600), 'd'];
  for (const body of bodies) await world.dm('ada', body);

  await world.nexus('resume', 'ada');

  await world.until('ada', 'idle');
  expect(batches(world)).toEqual([[bodies[0]], [bodies[2], bodies[3]]]);
  expect(await world.json('admin', 'dlq', 'list')).toMatchObject([{ body: bodies[1] }]);
});
