import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'toml';
import { describe, expect, test } from 'vitest';
import which from 'which';
import { commandsOf } from '../../src/cli/init/commands.js';
import { additionTo, tablesFor } from '../../src/cli/init/tables.js';
import { teamFile } from '../../src/protocol/team.js';
import type { Initialised } from '../../src/ui/init.js';
import { commitFile, makeRepository } from '../support/repository.js';
import { installStandIn, STAND_IN_MANIFEST } from '../support/stand-in/install.js';
import { createWorld } from '../support/world.js';

const pack = (more = {}) => JSON.stringify({ scripts: { test: 'vitest' }, devDependencies: { vitest: '4' }, ...more });
const PLACEHOLDER = { scripts: { test: 'echo "Error: no test specified" && exit 1' } };

test.each<[Record<string, string>, string?, string?]>([
  [{}],
  [{ 'package.json': pack(), 'package-lock.json': '' }, 'npm test', 'npm ci'],
  [{ 'package.json': pack() }, 'npm test', 'npm install --no-package-lock'],
  [{ 'package.json': pack({ devDependencies: {} }) }, 'npm test'],
  [{ 'package.json': pack(), 'pnpm-lock.yaml': '' }, 'pnpm test', 'pnpm install --frozen-lockfile'],
  [{ 'package.json': pack(), 'yarn.lock': '' }, 'yarn test', 'yarn install --frozen-lockfile'],
  [{ 'package.json': pack(), 'bun.lock': '' }, 'bun run test', 'bun install --frozen-lockfile'],
  [
    { 'package.json': pack({ packageManager: 'yarn@4.1.0' }), 'yarn.lock': '', 'pnpm-lock.yaml': '' },
    'yarn test',
    'yarn install --immutable',
  ],
  [{ 'package.json': JSON.stringify(PLACEHOLDER) }],
  [{ 'package.json': pack(PLACEHOLDER), 'package-lock.json': '', Makefile: 'test: all\n' }, 'make test', 'npm ci'],
  [{ 'package.json': '{"scripts": 3, "dependencies": null}' }],
  [{ 'package.json': '{', 'go.mod': '' }, 'go test ./...'],
  [{ Makefile: 'lint test:\n', 'Cargo.toml': '' }, 'make test'],
  [{ Makefile: '.PHONY: test\ntest := 1\nunit-test:\ntest-all:\n', 'Cargo.toml': '' }, 'cargo test'],
  [{ GNUmakefile: 'check:\n' }, 'make check'],
  [{ Justfile: 'test *args:\n' }, 'just test'],
  [{ justfile: 'test := "x"\n' }],
  [{ 'pyproject.toml': '[tool.pytest.ini_options]', 'uv.lock': '' }, 'uv run pytest'],
  [{ 'pyproject.toml': 'pytest = "8"', 'poetry.lock': '' }, 'poetry run pytest', 'poetry install'],
  [{ 'tox.ini': '[tox]\n', 'pytest.ini': '' }, 'tox'],
  [{ 'tox.ini': '[flake8]\n', 'requirements-dev.txt': 'pytest' }, 'python3 -m pytest'],
  [{ 'pyproject.toml': '[project]' }],
  [{ gradlew: '', 'build.gradle.kts': '' }, './gradlew test'],
  [{ 'pom.xml': '' }, 'mvn test'],
  [{ 'mix.exs': '' }, 'mix test', 'mix deps.get'],
  [
    { Gemfile: '', '.rspec': '', 'package.json': pack({ scripts: {} }), 'package-lock.json': '' },
    'bundle exec rspec',
    'npm ci && bundle install',
  ],
])('the commands of %j', (files, check, setup) => {
  expect(commandsOf({ names: Object.keys(files), read: (name) => files[name]! })).toEqual({ check, setup });
});

test.each([
  { harness: 'one', reviewer: 'two', check: 'npm test', setup: 'npm ci' },
  { harness: null, reviewer: null, check: null, setup: null },
])('the tables for %j are a team file, also with every key uncommented', (choices) => {
  const tables = tablesFor(choices, 'example');
  const read = (text: string) => teamFile.parse(parse(text)).work!;
  const { harness = null, check = null, reviewer, land } = read(tables);
  expect([harness, check, reviewer, land]).toEqual([choices.harness, choices.check, undefined, 'review']);
  const uncommented = read(tables.replace(/^# (?=[\w-]+ = )/gm, ''));
  expect(uncommented).toMatchObject({ harness: choices.harness ?? 'example', land: 'auto' });
  expect(uncommented.reviewer ?? null).toBe(choices.reviewer);
});

test.each([
  ['', '[work]\n'],
  ['\uFEFF', '[work]\n'],
  ['a = 1', '\n\n[work]\n'],
  ['a = 1\n', '\n[work]\n'],
  ['a = 1\r\n\r\n', '[work]\r\n'],
])('after %j comes %j', (text, addition) => {
  expect(additionTo(text, '[work]\n')).toBe(addition);
});

describe('the command', () => {
  /** No vendor of this machine is on its PATH. */
  async function openRepository(files: Record<string, string> = {}) {
    const world = createWorld();
    for (const program of ['git', 'ps']) symlinkSync(which.sync(program), join(world.bin, program));
    world.env.PATH = world.bin;
    const git = await makeRepository(world);
    for (const [name, content] of Object.entries(files)) await commitFile(world, git, world.project, name, content);
    const file = join(world.project, 'nexus.toml');
    return { world, file, read: () => readFileSync(file, 'utf8') };
  }
  const NPM = { 'package.json': pack(), 'package-lock.json': '{}' };

  test('writes at the top of the repository, says what it chose, and never writes again', async () => {
    const { world, file, read } = await openRepository(NPM);
    world.program('codex', '');
    world.write(join(world.nexusHome, 'harnesses/broken.toml'), '[');
    world.write(join(world.nexusHome, 'harnesses/mine.toml'), STAND_IN_MANIFEST);
    const { stdout } = await world.attempt(['init'], { cwd: join(world.project, 'app') });
    expect(stdout).toMatch(/^Wrote .*codex.*npm test.*npm ci.*mine, once you.*Next: nexus task add/s);
    expect(parse(read())).toEqual({ work: { harness: 'codex', check: 'npm test' }, worktree: { setup: 'npm ci' } });
    expect(read()).toContain('# reviewer = "mine"');

    world.write(file, '[work]\nharness = "mine"');
    expect(await world.nexus('init')).toMatch(/already has a \[work\] table.*Set "check".*Next: /s);
    expect(read()).toBe('[work]\nharness = "mine"');
  });

  test('says what is missing, and goes by the files that a worktree would have', async () => {
    const { world, file, read } = await openRepository({ 'package.json': pack(PLACEHOLDER) });
    world.write(join(world.project, 'package-lock.json'), '{}');
    expect(await world.json('init')).toEqual({
      ...{ file, outcome: 'created', harness: null, reviewer: null, check: null },
      setup: 'npm install --no-package-lock',
      notes: [expect.stringContaining('nexus harness list'), expect.stringContaining('unchecked')],
    });
    expect(read()).toMatch(/^# harness = .*\n# check = /m);
  });

  test('appends to a team file in its own manner, and never doubles "worktree"', async () => {
    const { world, file, read } = await openRepository(NPM);
    installStandIn(world);
    for (const [start, setup, notes] of [
      ['', 'npm ci', 0],
      ['worktree = true\r\n', null, 1],
      ['[worktree]\r\nsetup = "mine"\r\n', 'mine', 0],
    ] as const) {
      const before = `\uFEFF${start}[agents.ada]\r\nharness = "stand-in"`;
      world.write(file, before);
      expect(await world.json('init')).toMatchObject({ outcome: 'appended', setup, notes: { length: notes } });
      expect(read().slice(0, before.length)).toBe(before);
      expect(read()).not.toMatch(/[^\r]\n/);
      expect(await world.json('init')).toMatchObject({ outcome: 'unchanged', harness: 'stand-in', setup });
    }
  });

  test('leaves a file that it cannot read as it is', async () => {
    const { world, file, read } = await openRepository();
    for (const text of ['[agents', 'colour = "red"']) {
      world.write(file, text);
      const { code, message } = await world.failure(['init']);
      expect([code, read()]).toEqual(['bad_file', text]);
      expect(message).toMatch(/nexus\.toml:1: .*run "nexus init" again/s);
    }
    rmSync(file);
    symlinkSync('gone', file);
    expect((await world.failure(['init'])).message).toContain('a broken link');
  });

  test('needs a repository, and tells of a missing commit and of a nearer team file', async () => {
    const world = createWorld();
    expect(await world.failure(['init'])).toMatchObject({
      exitCode: 1,
      message: expect.stringContaining('is not in a git repository') as string,
    });
    expect(world.files(world.project)).toEqual({});

    await world.run('git', ['init']);
    world.write(join(world.project, 'go.mod'), '');
    world.write(join(world.project, 'app/nexus.toml'), '');
    const { stdout } = await world.attempt(['init', '--json'], { cwd: join(world.project, 'app') });
    const { check, notes } = JSON.parse(stdout) as Initialised;
    expect(check).toBe('go test ./...');
    expect(notes.join()).toMatch(/has none.*app\/nexus\.toml, which is nearer/);
  });
});
