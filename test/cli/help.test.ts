import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/commands/index.js';
import { GROUPS } from '../../src/entry/overview.js';
import { createWorld } from '../support/world.js';

test.each(Object.entries(COMMANDS))('%s has a summary and an example of itself', (id, command) => {
  expect(command.summary).toMatch(/^[A-Z].*\.$/);
  expect(JSON.stringify(command.examples)).toContain(`nexus ${id.replaceAll(':', ' ')}`);
});

const FIRST_DAY = ['init', 'task add', 'top', 'land', 'launch', 'dm'];
const rowsOf = (help: string) =>
  help.match(/^ {2}[a-z][a-z ,]*?(?= {2,}[A-Z])/gm)!.map((row) => row.trim().split(', ')[0]);

test.each([[[]], [['--help']]])(
  "nexus %j starts with the first day's six commands, and names the manual",
  async (argv) => {
    const help = await createWorld().nexus(...argv);
    const [, first = ''] = help.split('\n\n');
    expect(first).toMatch(/^START HERE\n/);
    expect(rowsOf(first)).toEqual(FIRST_DAY);
    expect(existsSync(join(/^The manual is in (.*)$/m.exec(help)![1]!, 'commands.md'))).toBe(true);
  },
);

test('--help has each command in one group and on one line, and a bare nexus has them on one screen', async () => {
  const listed = Object.values(GROUPS).flat();
  const shown = Object.keys(COMMANDS).filter((id) => !COMMANDS[id as keyof typeof COMMANDS].hidden);
  expect(shown.filter((id) => !listed.some((name) => `${id}:`.startsWith(`${name}:`)))).toEqual([]);

  const world = createWorld();
  const help = await world.nexus('--help');
  expect(rowsOf(help)).toEqual(listed.map((id) => id.replace(':', ' ')));
  expect(help).not.toMatch(/^ {3}/m);
  expect((await world.nexus()).trimEnd().split('\n').length).toBeLessThan(24);
});

test.each([
  ['status', '"top", "members", "tasks" or "show"?'],
  ['task diff t_1', 'Did you mean "diff"?'],
  ['task land', 'Did you mean "land"?'],
  ['task status', 'Did you mean "task show"?'],
  ['task rm t_1', 'Did you mean "task cancel"?'],
  ['task t_1', 'Did you mean "task show"?'],
  ['tasks t_1', 'Did you mean "task show"?'],
  ['task start', 'Did you mean "task add"?'],
  ['task approve t_1', 'Did you mean "land"?'],
  ['messages show m_1', 'Did you mean "message show"?'],
  ['config', '/docs/settings.md'],
  ['land', "WORK is missing. A task's id or an agent's name, or several.\nSee"],
  ['launch --model opus claude', "put it after the harness's name."],
  ['task ls', 'Did you mean "task list"?'],
  ['tasks add Fix', 'There is no command "tasks add". Did you mean "task add"?'],
  ['machines add box', 'Did you mean "machine add"?'],
  ['machine remove box', 'Did you mean "machine rm"?'],
  ['machine status', 'Did you mean "machines"?'],
  ['worktree list', 'Did you mean "worktrees list"?'],
  ['show ada bea', 'Unexpected argument: bea.'],
  ['worktree prune', 'Did you mean "worktrees prune"?'],
  ['agent stop ada', 'Did you mean "stop"?'],
  ['cancel t_1', 'Did you mean "task cancel" or "message cancel"?'],
  ['constructor', 'There is no command "constructor". "nexus --help"'],
  ['launch --machine box claude', 'Did you mean "--on"?'],
  ['rm ada -f', 'Did you mean "--force"?'],
  ['dm ada --mesage=hi', 'Did you mean "--message"?'],
  ['machine list --all', 'Nonexistent flag: --all.\nSee "nexus machine list --help".'],
  ['resume ada --on-limit wait', '"nexus set AGENT --on-limit"'],
])('nexus %s points to what was meant', async (line, hint) => {
  const { stderr, exitCode } = await createWorld().attempt(line.split(' '));
  expect({ stderr, exitCode }).toEqual({ stderr: expect.stringContaining(hint) as string, exitCode: 2 });
});

test.each(['task', 'machine', 'message'])('"%s list" is the list', async (noun) => {
  const world = createWorld();
  expect(await world.nexus(noun, 'list')).toBe(await world.nexus(`${noun}s`));
});

test('help needs no daemon, and leaves no home behind', async () => {
  const world = createWorld();
  expect(await world.nexus('launch', '--help')).toMatch(/--initial-prompt.*EXAMPLES/s);
  expect(await world.nexus()).toContain('COMMANDS');
  expect(Object.keys(world.files(world.root))).toEqual(['bin/nexus']);
});
