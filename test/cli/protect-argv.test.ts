import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fenceHarnessArgv, shieldText } from '../../src/cli/protect-argv.js';

test("whatever follows the harness's name stays as it is", () => {
  const word = fc.oneof(
    fc.constantFrom('--', '--name', '--json', '-m', '--worktree', '--initial-prompt', ''),
    fc.string(),
  );
  const ownFlags = fc.subarray([
    ['--name', 'claude'],
    ['--detach'],
    ['--worktree'],
    ['--worktree=x'],
    ['--initial-prompt', '--name'],
  ]);
  const property = fc.property(ownFlags, fc.array(word), (flags, tail) => {
    const argv = shieldText(
      fenceHarnessArgv([...flags.flat(), 'goose', ...tail], (flag) => ['--name', '--initial-prompt'].includes(flag)),
    );
    expect(argv.slice(argv.indexOf('--') - 1)).toEqual(['goose', '--', ...tail]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
