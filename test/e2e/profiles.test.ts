import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installStandInTui } from '../support/stand-in-tui/install.js';
import { seen } from '../support/stand-in/install.js';
import { createWorld } from '../support/world.js';

const FILE = 'nexus/harnesses/work.toml';
const ODD = `it's "$HOME"!`;

test('a profile reloads, keeps its arguments out of the descriptor, and loses no conversation to an edit', async () => {
  const world = createWorld();
  installStandInTui(world);
  const log = join(world.root, 'wrapper.log');
  world.program('wrap', `printf '%s\\n' "$1" "$PLACE" > '${log}'; shift; exec "$@"`);
  const profile = (model: string, base = 'Claude') =>
    `extends = "${base}"\n[command]\nprogram = "wrap"\nargs = ${JSON.stringify([ODD, 'claude', '--model', model])}\nenv.PLACE = "~/x"`;
  const file = world.write(FILE, profile('first'));
  const ada = await world.launch('--name', 'ada', '--tui', '--detach', 'WORK', '--verbose');
  expect(await world.ask('ada', 'hi')).toBe('echo: hi');
  expect(readFileSync(log, 'utf8')).toBe(`${ODD}\n${world.home}/x\n`);
  expect(world.descriptor(ada)).toMatchObject({ harness: 'work', extends: 'claude', argv: ['--verbose'] });
  expect(await world.nexus('show', 'ada')).toMatch(/harness +claude, in tmux\n *profile +work\n/);
  expect(await world.nexus('harness', 'list')).toMatch(/work +profile of claude +headed, headless +\S+ +installed/);
  expect(await world.nexus('harness', 'check', 'work')).toMatch(
    /: --model first\nIt cannot run headless.* setup claude/,
  );
  const { resumeId } = await world.show('ada');

  await world.nexus('stop', 'ada');
  world.write(FILE, profile('second', 'opencode'));
  expect((await world.failure(['resume', 'ada'])).message).toContain('is now a profile of opencode');
  rmSync(file);
  expect((await world.attempt(['doctor'])).stdout).toContain('The manifest of work has gone');
  world.write(FILE, profile('second'));
  expect(await world.dm('ada', 'again', '--wait')).toMatchObject({ answer: 'echo: again', contextLost: false });
  expect(seen(world, 'start').map(({ argv }) => argv!.slice(-4))).toEqual([
    [expect.any(String), '--model', 'first', '--verbose'],
    [`--resume=${resumeId}`, '--model', 'second', '--verbose'],
  ]);
});

test('a faulty profile gets a message that names the cause', async () => {
  const world = createWorld();
  installStandInTui(world);
  world.program('broken', 'echo "no key" >&2; exit 3');
  const faults = {
    typo: ['extends = "cluade"', ':1: "extends": "cluade" is no built-in harness. Did you mean "claude"?'],
    self: ['extends = "Self"', ':1: "extends": a profile cannot extend itself.'],
    chain: ['\nextends = "typo"', ':2: "extends": typo is a manifest, and only a built-in harness can be extended.'],
    late: ['[command]\nextends = "claude"', ':2: Unknown key "command.extends".'],
    limited: ['extends = "claude"\n[limits]\nerror_codes = [429]', ':2: "limits": a profile has the limits of'],
  };
  for (const [id, [text]] of Object.entries(faults)) world.write(`nexus/harnesses/${id}.toml`, text!);
  const listed = await world.nexus('harness', 'list');
  for (const [id, [, message]] of Object.entries(faults)) expect(listed).toContain(`${id}.toml${message}`);

  world.write(FILE, 'extends = "claude"\ncommand.args = ["--bare"]');
  const refused = await world.failure(['launch', '--tui', '--detach', 'work']);
  expect(refused.message).toContain('The profile work adds these arguments: --bare');
  world.write(FILE, 'extends = "claude"\ncommand.program = "broken"');
  expect((await world.failure(['harness', 'check', 'work'])).message).toMatch(/exit code 3.*\nno key/);
});
