import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readTeam } from '../../src/cli/team/file.js';
import { scratchDirectory } from '../support/scratch.js';

function entryOf(top: string, own: string, directory = scratchDirectory()) {
  const file = join(directory, 'nexus.toml');
  writeFileSync(file, `${top}\n[agents.ada]\nharness = "any"\n${own}`);
  return readTeam(file)[0]!;
}

test.each<[string, string, object]>([
  ['backend = "tmux"', 'headless = true', { mode: 'headless' }],
  ['window = true', 'headless = true', { mode: 'headless' }],
  ['tmux = true', 'backend = "pty"', { backend: 'pty' }],
  ['backend = "pty"', 'tmux = true', { backend: 'tmux' }],
  ['backend = "pty"', 'split = true', { placement: 'split' }],
  ['window = true', 'backend = "pty"', { backend: 'pty' }],
  ['window = true', 'split = true', { placement: 'split' }],
  ['headless = true', 'backend = "pty"', { backend: 'pty' }],
  ['headless = true', 'headless = false', {}],
  ['headless = true\npermissions = "allow"', 'tui = true', { mode: 'headed' }],
  ['headless = true\npermissions = "allow"', '', { mode: 'headless', permissions: 'allow' }],
  ['worktree = true', '', { worktree: {} }],
  ['worktree = true', 'worktree = "fix"', { worktree: { branch: 'fix' } }],
  ['worktree = true', 'worktree = false', {}],
  ['[worktree]\nsetup = "make"', '', {}],
  ['[worktree]\nsetup = "make"', 'worktree = true', { worktree: { setup: 'make' } }],
  ['env = { A = "1", B = "1" }', 'env = { B = "2" }', { env: { A: '1', B: '2' } }],
  ['accept-from = "a,b"\ninitial-prompt = "go"', 'accept-from = ["c"]', { acceptFrom: ['c'], initialPrompt: 'go' }],
])('%j at the top, and %j for the agent', (top, own, expected) => {
  const { name, harness, argv, cwd, team, ...choices } = entryOf(top, own).launch;
  expect(choices).toEqual(expected);
});

test.each([
  ['worktree = "fix"', '', '"worktree": expected boolean or table'],
  ['[worktree]\nsetpu = "make"', '', ':2: Unknown key "worktree.setpu". Did you mean "setup"?'],
  ['[worktree]\ncopy = ".env"', '', ':2: "worktree.copy": expected array'],
  ['', 'window = true\nsplit = true', 'ada has both "window" and "split"'],
])('%j at the top, and %j for the agent, is refused', (top, own, message) => {
  expect(() => entryOf(top, own)).toThrow(message);
});

test('a fingerprint changes with what an entry means, and not with how it is written', () => {
  const directory = scratchDirectory();
  const { entry } = entryOf('tmux = true\nrole = "qa"', 'env = { A = "1", B = "2" }', directory).launch.team!;
  expect(
    entryOf('env = { B = "2" }', 'env = { A = "1" }\nrole = "qa"\nbackend = "tmux"', directory).matches(entry),
  ).toBe(true);
  expect(
    entryOf('tmux = true\nrole = "qa"', 'env = { A = "1", B = "2" }\nbackend = "pty"', directory).matches(entry),
  ).toBe(false);
});
