import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { manifest } from '../../src/protocol/manifest.js';
import { settings } from '../../src/protocol/settings.js';
import { teamFile } from '../../src/protocol/team.js';
import { readTomlFile } from '../../src/store/toml-file.js';
import { scratchDirectory } from '../support/scratch.js';

const CLEAN = '[command]\nprogram = "café"\nargs = ["acp"]\n';

function read(content: string | Buffer) {
  const file = join(scratchDirectory(), 'a.toml');
  writeFileSync(file, content);
  return readTomlFile(file, manifest);
}

test.each([
  ['a BOM', `\ufeff${CLEAN}`],
  ['CR', CLEAN.replaceAll('\n', '\r')],
  ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['blank lines and no last newline', `\n \n${CLEAN.replaceAll('\n', ' \n\n').trimEnd()}`],
])('a file with %s reads like the clean one', (_, content) => {
  expect(read(content)).toEqual({ command: { program: 'café', args: ['acp'], env: {} }, limits: { error_codes: [] } });
});

test.each<[string | Buffer, string]>([
  [Buffer.from(`\ufeff${CLEAN}`, 'utf16le'), 'a.toml: It is not UTF-8 text. Save it as UTF-8.'],
  [Buffer.from(CLEAN, 'latin1'), 'a.toml: It is not UTF-8 text.'],
  [CLEAN.replace('command', 'Command'), 'a.toml:1: Unknown key "Command". Did you mean "command"?'],
  [
    `${CLEAN}timeout = 3`,
    'a.toml:4: Unknown key "command.timeout". The keys here are program, args, harness_args, cwd, env, config_variables.',
  ],
  [CLEAN.replace('["acp"]', '"acp"'), 'a.toml:3: "command.args": expected array, received string.'],
  [`${CLEAN}[command.env]\nPORT = 80`, 'a.toml:5: "command.env.PORT": expected string, received number.'],
  [`${CLEAN}env = ["A=1"]`, 'a.toml:4: "command.env": expected table, received array.'],
  [`${CLEAN}[lacks]\nresett_time = "x"`, 'a.toml:5: Unknown key "lacks.resett_time". Did you mean "reset_time"?'],
  [`${CLEAN}usage = "turn"`, 'a.toml:4: Unknown key "command.usage". Move it above the first table.'],
  ['\n[command]\n', 'a.toml:2: The key "command.program" is missing.'],
  [CLEAN.replace('"café"', '“café”'), 'a.toml:2: This is not valid TOML: program = “café” (unexpected "U+201C")'],
  [CLEAN.replace('= ', '=\u00a0'), '(unexpected "U+00A0")'],
])('a faulty file gets a message that names the cause (%#)', (content, message) => {
  expect(() => read(content)).toThrow(message);
});

test('a key may have "-" for "_" and the other way round, but names that the user chose stay as they are', () => {
  const file = join(scratchDirectory(), 'a.toml');
  writeFileSync(file, 'on-limit = "wait"\n[agents]\nmax-depth = 1');
  expect(readTomlFile(file, settings)).toMatchObject({ on_limit: 'wait', agents: { max_depth: 1 } });

  writeFileSync(file, '[agents.on_limit]\nharness = "x"\non_limit = "wait"\nenv = { on_limit = "1" }');
  expect(readTomlFile(file, teamFile).agents).toEqual({
    on_limit: { harness: 'x', 'on-limit': 'wait', env: { on_limit: '1' } },
  });

  writeFileSync(file, 'timing = "steer"\nhop-limit = 0');
  expect(() => readTomlFile(file, settings)).toThrow('a.toml:2: "hop_limit"');
  writeFileSync(file, 'hop_limit = 1\nhop-limit = 2');
  expect(() => readTomlFile(file, settings)).toThrow('Unknown key "hop-limit"');
});
