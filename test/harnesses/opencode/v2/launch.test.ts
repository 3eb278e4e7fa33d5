import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readFlags, readHeadedArgv, readHeadlessArgv } from '../../../../src/harnesses/opencode/v2/argv.js';
import { tuiConfig } from '../../../../src/harnesses/opencode/v2/config.js';
import { readVersion } from '../../../../src/harnesses/opencode/v2/version.js';
import { createWorld } from '../../../support/world.js';

test.for([
  [['--server', 'http://127.0.0.1:4096'], '"--server": each agent has a server of its own'],
  [['--server=http://127.0.0.1:4096'], '"--server"'],
  [['mini'], '"mini": an agent runs no subcommand'],
  [['../elsewhere'], 'use --cwd'],
  [['--port', '4096'], '"--port": only OpenCode 1 has it'],
  [['--pure'], '"--pure"'],
  [['--wizard'], '"--wizard"'],
  [['--log-level', 'DEBUG'], 'lower case'],
  [['-m', 'sonnet'], 'provider/model'],
] as const)('%j is refused by name in both modes', ([argv, words]) => {
  expect(() => readHeadedArgv([...argv])).toThrow(words);
  expect(() => readHeadlessArgv([...argv])).toThrow(words);
});

test('the TUI gets what Nexus does not do itself, and headless refuses that', () => {
  const argv = ['--standalone', '-m', 'a/b/c#high', '--auto', '--log-level', 'debug', '--prompt', 'Go'];

  expect(readFlags(argv)).toMatchObject({
    model: { providerID: 'a', id: 'b/c', variant: 'high' },
    prompt: 'Go',
    tuiArgv: ['--auto', '--log-level', 'debug'],
    serverArgv: ['--log-level', 'debug'],
  });
  expect(() => readHeadlessArgv(argv)).toThrow('Use --permissions allow');
});

test('what picks a conversation does so once, and the latest can be taken as a copy', () => {
  const picked = ['-s', 'ses_1', '--agent', 'plan', '--prompt', 'Go'];

  expect(readHeadedArgv(picked)).toEqual({ resumeId: 'ses_1', revivalArgv: ['--agent', 'plan'] });
  expect(readHeadedArgv([...picked, '--fork']).resumeId).toBeNull();
  expect(readHeadlessArgv(['-c']).forkArgv).toEqual(['-c', '--fork']);
});

test('a revival leaves out what only OpenCode 1 took', () => {
  const { revivalArgv } = readHeadedArgv(['--port', '4096', 'src', '--auto'], true);

  expect(readFlags(revivalArgv)).toMatchObject({ tuiArgv: ['--auto'], leftOut: ['--port', '4096', 'src'] });
});

test('the user’s own settings for the TUI are kept', () => {
  const { OPENCODE_CLI_CONFIG_CONTENT } = tuiConfig({ OPENCODE_CLI_CONFIG_CONTENT: '{"mouse":false}' });

  expect(JSON.parse(OPENCODE_CLI_CONFIG_CONTENT!)).toEqual({ mouse: false, tabs: { mode: 'off' } });
  expect(() => tuiConfig({ OPENCODE_CLI_CONFIG_CONTENT: '{"mouse":false,}' })).toThrow('Make it plain JSON');
});

test.for([
  ['opencode-ai', '1.19.5'],
  ['@opencode/cli', '1.19.5'],
  ['a-wrapper', '2.2.5'],
] as const)('the version of a program in the package %s is %s', async ([name, version]) => {
  const world = createWorld();
  world.write('package/package.json', JSON.stringify({ name, version: '1.19.5' }));
  const program = world.write('package/bin/opencode.exe', '#!/bin/sh\necho opencode v2.2.5\n', 0o700);
  symlinkSync(program, join(world.bin, 'opencode'));

  expect(await readVersion(join(world.bin, 'opencode'), world.env)).toBe(version);
});
